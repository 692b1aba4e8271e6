import { faultsIn, RequestRefused, Review, REVIEW_EVENTS } from '@countersign/contracts';
import { digestOf } from '@countersign/proofs';
import { eventually, uniqueId, useStack } from '@countersign/testing';
import { ClientProxyFactory, Transport } from '@nestjs/microservices';
import type { NatsConnection } from 'nats';
import { lastValueFrom } from 'rxjs';
import { decide, opened, overhear, pathOf, principals } from '../gate.fixture';

const stack = useStack({ services: ['review-gate'], settings: { principals } });
let nats: NatsConnection;
let events: any[];
let refusals: any[];

beforeAll(async () => {
  nats = await stack.nats();
  events = await overhear(nats, 'countersign.review.>');
  refusals = await overhear(nats, 'countersign.refused.>');
});

const SUBJECT = 'countersign.request.default.billing';
const request = { name: 'reply', content: 'Dear customer' };

const publish = (body: unknown, subject = SUBJECT) =>
  nats.jetstream().publish(subject, typeof body === 'string' ? body : JSON.stringify(body));
const ask = async (subject: string, body: object) =>
  (
    await nats.request(`countersign.${subject}`, JSON.stringify(body), { timeout: 60_000 })
  ).json<any>();
const eventsOf = (id: string, type: string) =>
  events.filter((event) => event.data.id === id && event.type === `countersign.review.${type}.v1`);
const eventOf = (id: string, type: string) => eventually(() => eventsOf(id, type)[0]);

describe('a request on NATS', () => {
  async function emitFromNest(id: string) {
    const options = { servers: [stack.broker.url] };
    const client = ClientProxyFactory.create({ transport: Transport.NATS, options });
    await lastValueFrom(client.emit(SUBJECT, { id, ...request }));
    await eventOf(id, 'opened').finally(() => client.close());
  }

  it.each([
    ['plain JSON', (id: string) => publish({ id, ...request })],
    [
      'a CloudEvent',
      (id: string) =>
        publish({ specversion: '1.0', id, source: '/billing', type: 'request', data: request }),
    ],
    ["Nest's ClientProxy", emitFromNest],
  ])('opens from %s, and a subscriber sees one of 50 racing decisions', async (_, send) => {
    const id = uniqueId();
    await send(id);
    await eventOf(id, 'opened');
    const review = { path: pathOf({ id }) };
    await Promise.all(
      Array.from({ length: 50 }, (_, content) =>
        decide(stack.as('legal-1'), review, 'edit', { content }),
      ),
    );
    const { receipt } = await ask('get.default.billing', { id });
    expect(eventsOf(id, 'decided')).toMatchObject([
      { data: { status: 'approved', requestedBy: 'billing', receipt } },
    ]);
  });

  it('opens when a gate returns', async () => {
    const id = uniqueId();
    await stack.replicas[0].stop();
    await publish({ id, ...request });
    await stack.replicas[0].start();
    expect((await eventOf(id, 'opened')).data.requestDigest).toBe(digestOf({ id, ...request }));
  });

  it.each([
    ['malformed JSON', '{"id": "x",', SUBJECT, undefined, /Malformed JSON/],
    ['an empty message', '', SUBJECT, undefined, /Malformed JSON/],
    ['null', 'null', SUBJECT, undefined, /must be an object/],
    ['no id', request, SUBJECT, undefined, /id is required/],
    ['a wrong type', { id: 'x', ...request, name: 7 }, SUBJECT, 'x', /name must be text/],
    [
      'an unknown field',
      { id: 'x', ...request, reviewer: [] },
      SUBJECT,
      'x',
      /did you mean "reviewers"/,
    ],
    ['a number too long', '{"id":"x","name":"a","content":1e999}', SUBJECT, 'x', /double/],
    [
      'another namespace',
      { id: 'x', ...request, namespace: 'b' },
      SUBJECT,
      'x',
      /namespace of the subject/,
    ],
    [
      'a wrong role',
      { id: 'x', ...request },
      'countersign.request.default.legal-1',
      'x',
      /role requester/,
    ],
    [
      'an unknown principal',
      { id: 'x', ...request },
      'countersign.request.default.nobody',
      'x',
      /id of a principal/,
    ],
    [
      'an overlong namespace',
      { id: 'x', ...request },
      `countersign.request.${'n'.repeat(300)}.billing`,
      'x',
      /1 to 128/,
    ],
  ])(
    'with %s is refused with the cause, and blocks nothing',
    async (_, body, subject, id, cause) => {
      refusals.length = 0;
      const next = uniqueId();
      await publish(body, subject);
      await publish({ id: next, ...request });
      const { data } = await eventually(() => refusals[0]);
      expect([data.id, data.detail]).toEqual([id, expect.stringMatching(cause)]);
      expect(faultsIn(RequestRefused, data)).toEqual([]);
      await eventOf(next, 'opened');
    },
  );

  it('may be repeated, but not replaced', async () => {
    refusals.length = 0;
    const id = uniqueId();
    await publish({ id, ...request });
    await eventOf(id, 'opened');
    await publish({ id, ...request });
    await publish({ id, ...request, content: 'Other' });
    const { streams } = await nats.jetstreamManager();
    await eventually(async () => (await streams.info('COUNTERSIGN_REQUESTS')).state.messages === 0);
    expect(refusals).toMatchObject([{ data: { id, status: 409 } }]);
  });

  it('is read and cancelled by its requester alone, whatever other roles a principal has', async () => {
    const { id } = await opened(stack.as('billing'));
    expect(await ask('get.default.author', { id })).toMatchObject({ status: 403 });
    expect(await ask('cancel.default.shipping', { id })).toMatchObject({ status: 403 });
    expect(await ask('get.default.billing', { id: 'never-was' })).toMatchObject({ status: 404 });
    const cancelled = await ask('cancel.default.billing', { id, reason: 'Sent by hand' });
    expect(cancelled.decision).toMatchObject({ by: { type: 'requester' }, reason: 'Sent by hand' });
  });

  it.each([300_000, 260_000])(
    'still gets its outcome when each value has %d bytes',
    async (bytes) => {
      const [content, context, edit] = ['a', 'b', 'c'].map((letter) => letter.repeat(bytes));
      const review = await opened(stack.as('billing'), { content, context, quorum: 2 });
      await decide(stack.as('legal-1'), review, 'edit', { content: edit });
      await decide(stack.as('legal-2'), review, 'approve', { digest: digestOf(edit) });
      const expected =
        bytes > 256 * 1024
          ? { contentRef: { digest: digestOf(edit), bytes: bytes + 2 } }
          : { content: edit };
      expect((await ask('get.default.billing', { id: review.id })).decision).toMatchObject(
        expected,
      );
      expect((await eventOf(review.id, 'decided')).data.decision).toMatchObject(expected);
    },
  );
});

describe('a command from another service', () => {
  const requester = { id: 'author', kind: 'person', groups: [], roles: { default: ['requester'] } };
  const run = { id: 'run-1', pipeline: 'refunds', task: 'draft', attempt: 1, maxAttempts: 3 };
  const open = (id: string, more = {}) =>
    ask('command.orchestrator.open', { request: { id, ...request }, requester, run, ...more });
  const inSlack = (slackUser: string, id: string) =>
    ask('command.notifier.decide', {
      namespace: 'default',
      id,
      slackUser,
      decision: { action: 'approve' },
    });

  it("opens a review for a run's starter, which only that run may cancel", async () => {
    const key = { namespace: 'default', id: uniqueId() };
    const review = await open(key.id, { checks: ['Long enough'] });
    expect(review).toMatchObject({ requestedBy: 'author', run, checks: ['Long enough'] });
    expect(faultsIn(Review, review)).toEqual([]);
    expect(await ask('command.notifier.get', key)).toEqual(review);
    expect((await stack.as('auditor').get('/v1/reviews?run=run-1')).body.items).toMatchObject([
      key,
    ]);

    const cancel = (from: string) =>
      ask('command.orchestrator.cancel', { ...key, run: from, by: requester });
    expect((await cancel('run-2')).status).toBe(403);
    expect(await cancel('run-1')).toEqual(await cancel('run-1'));
    expect((await ask('command.orchestrator.get', key)).status).toBe('cancelled');
  });

  it("does not take a review that somebody opened under its id for the run's own", async () => {
    const { id } = await opened(stack.as('author'), request);
    expect((await open(id)).code).toBe('id_taken');
  });

  it("closes a review by a hook's verdict", async () => {
    const { decision } = await open(uniqueId(), {
      preflight: { action: 'reject', reason: 'Rude' },
    });
    expect(decision).toMatchObject({ action: 'reject', by: { type: 'preflight' }, reason: 'Rude' });
  });

  it('holds the ban on self-approval on every channel', async () => {
    const { id, path } = await opened(stack.as('author'));
    const session = await stack.as().post('/auth/session', { token: stack.as('author').token });
    const inInbox = {
      cookie: session.headers.get('set-cookie')!.split(';')[0],
      'x-csrf-token': session.body.csrfToken,
    };
    const approve = async (who: string | undefined, headers = {}) =>
      (await stack.as(who).post(`${path}/decision`, { action: 'approve' }, headers)).body;
    const answers = [
      await approve('author'),
      await approve('author', { 'countersign-channel': 'terminal' }),
      await approve(undefined, inInbox),
      await inSlack('UAUTHOR', id),
    ];
    expect(answers.map(({ code }) => code)).toEqual(Array(4).fill('own_request'));
    expect((await inSlack('USTRANGER', id)).code).toBe('unknown_principal');
  });

  it('counts the same person in Slack and on the web once', async () => {
    const review = await opened(stack.as('billing'), { quorum: 2 });
    await inSlack('ULEGAL1', review.id);
    const { body } = await decide(stack.as('legal-1'), review, 'approve');
    expect(body).toMatchObject({
      status: 'pending',
      votes: [{ by: { id: 'legal-1' }, channel: 'slack' }],
    });
  });
});

it('every event so far meets its contract', () => {
  const faults = events.flatMap(({ type, data }) =>
    faultsIn(REVIEW_EVENTS[type.split('.')[2]], data),
  );
  expect(faults).toEqual([]);
});
