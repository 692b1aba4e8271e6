// Has a person review a JSON value with nothing but a stock NATS client, as any language could.
// Usage: node plain-nats.mjs ID JSON
import { createHash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import canonicalize from 'canonicalize';
import { createRemoteJWKSet, jwtVerify } from 'jose';
import { connect } from 'nats';

const { NATS_URL, COUNTERSIGN_URL, COUNTERSIGN_REQUESTER: me } = process.env;
const [id, json] = process.argv.slice(2);
const request = { id, name: 'refund', content: JSON.parse(json) };

const digestOf = (value) =>
  `sha256:${createHash('sha256').update(canonicalize(value)).digest('hex')}`;

function refuse(why) {
  console.error(why);
  process.exit(1);
}

// Subscribe first, so that a quick decision or refusal is not missed.
const nats = await connect({ servers: NATS_URL, maxReconnectAttempts: -1 });
const decided = new Promise((callback) =>
  nats.subscribe(`countersign.review.default.${id}.decided`, { callback }),
);
nats.subscribe(`countersign.refused.default.${me}`, {
  callback: (error, message) => {
    if (!error && message.json().data.id === id) refuse(message.json().data.detail);
  },
});

// JetStream's acknowledgement means that the request is queued.
await nats.jetstream().publish(`countersign.request.default.${me}`, JSON.stringify(request));

// An event is lost if it comes while the connection is down, so ask the gate now and then as well.
let review;
for (;;) {
  const asked = nats.request(`countersign.get.default.${me}`, JSON.stringify({ id }), {
    timeout: 5000,
  });
  review = await asked.then((reply) => reply.json()).catch(() => undefined);
  if (review?.receipt) break;
  await Promise.race([
    decided.then(() => setTimeout(100)),
    setTimeout(5000, undefined, { ref: false }),
  ]);
}
await nats.close();

// The receipt, not the message, is what allows acting. It also shows that the review is this request.
const keys = createRemoteJWKSet(new URL(`${COUNTERSIGN_URL}/.well-known/jwks.json`));
const { payload } = await jwtVerify(review.receipt, keys, {
  algorithms: ['EdDSA'],
  subject: `default/${id}`,
});
if (payload.requestedBy !== me || payload.requestDigest !== digestOf(request))
  refuse('The id is taken');

const { content } = review.decision;
const approved = payload.status === 'approved' && payload.by.type === 'reviewer';
if (!approved || payload.digest !== digestOf(content)) refuse('No person approved this content');
console.log(JSON.stringify(content));
