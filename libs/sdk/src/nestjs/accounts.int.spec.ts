/** The SDK on a broker that is set up as in production, by the `countersign broker` commands. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  countersign,
  decideNext,
  eventually,
  scratchDir,
  startBroker,
  useStack,
} from '@countersign/testing';
import { connect } from 'nats';
import { NatsCountersign } from '.';
import { useServices } from './service.fixture';

const cwd = scratchDir();
afterAll(() => rmSync(cwd, { recursive: true, force: true }));

const read = (file) => readFileSync(join(cwd, file), 'utf8');
const durable = (name, subject) => ({ name, principal: 'requester', subject });

function broker(args, durables, env = {}) {
  const principals = [{ id: 'requester', roles: { default: ['requester'] } }];
  writeFileSync(
    join(cwd, 'countersign.yaml'),
    JSON.stringify({ principals, broker: { durables } }),
  );
  return countersign(['broker', ...args], { cwd, env }).exited;
}

const DURABLES = [
  durable('requester', 'countersign.review.default.*.decided'),
  durable('requester-refused', 'countersign.refused.default.requester'),
];
const asOperator = (NATS_URL) => ({
  NATS_URL,
  NATS_USER: 'operator',
  NATS_PASSWORD: read('users/operator'),
});

const stack = useStack(async () => {
  await broker(['passwords', 'users'], DURABLES);
  await broker(['accounts', '--passwords', 'users', '--out', 'accounts.conf'], DURABLES);
  const started = await startBroker({ config: read('accounts.conf') });
  return { services: ['review-gate'], broker: started, env: asOperator(started.url) };
});
const startService = useServices(stack);
let nats;

beforeAll(async () => {
  expect(await broker(['durables'], DURABLES, asOperator(stack.broker.url))).toMatchObject({
    code: 0,
  });
  const user = 'requester.default.requester';
  nats = { servers: stack.broker.url, user, pass: read(`users/${user}`) };
});

it('hears decisions and refusals through the consumers that the operator declared', async () => {
  const service = await startService('default', { nats, durable: undefined });
  await service.request('refused', { reviewers: ['nobody'] });
  await eventually(() => service.heard[0]);
  await service.request('approved');
  await decideNext(stack, { name: 'payout' }, { action: 'approve' });

  await eventually(() => service.heard[1]);
  expect(service.heard).toMatchObject([
    { id: 'refused', code: 'unknown_reviewer' },
    { id: 'approved', released: true },
  ]);
});

it('does not start without them, and says what to declare', async () => {
  await expect(startService('default', { nats, durable: 'client-other' })).rejects.toMatchObject({
    code: 'consumer_unusable',
    message: expect.stringMatching(/client-other.*broker\.durables/),
  });
});

it("cannot be given another requester's refusals", async () => {
  const theirs = [durable('theirs', 'countersign.refused.default.support')];
  expect(await broker(['passwords', 'users'], theirs)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('only its own refusals'),
  });
});

it('requests and waits as its own principal, and as no other', async () => {
  const connection = await connect(nats);
  const review = (requester) =>
    new NatsCountersign({ connection, requester }).review({ name: 'reply', content: 'Refunded.' });
  try {
    const waiting = review('requester');
    await decideNext(stack, { name: 'reply' }, { action: 'approve' });
    await expect(waiting).resolves.toMatchObject({ content: 'Refunded.' });
    await expect(review('requester-2')).rejects.toMatchObject({ code: 'forbidden' });
  } finally {
    await connection.close();
  }
});
