import { decideNext, eventually, uniqueId, useStack } from '@countersign/testing';
import { httpOf } from '../clients.fixture';
import { useServices } from './service.fixture';

const stack = useStack({ services: ['review-gate'] });
const approve = { action: 'approve' };
const startService = useServices(stack);

it('hears a decision made while it was stopped, and does not hear a handled one again', async () => {
  const namespace = uniqueId('ns');
  const before = await startService(namespace);
  await before.request('first');
  await decideNext(stack, { namespace }, approve);
  await eventually(() => before.heard.length > 0);
  await before.request('second');
  await before.stop();

  await decideNext(stack, { namespace }, { action: 'reject', reason: 'No' });
  const after = await startService(namespace);
  await eventually(() => after.heard.length > 0);

  expect(before.heard).toMatchObject([{ id: 'first', released: true, content: 120 }]);
  expect(after.heard).toMatchObject([{ id: 'second', released: false, reason: 'No' }]);
  const { consumers } = await (await stack.nats()).jetstreamManager();
  await eventually(
    async () => (await consumers.info('COUNTERSIGN_REVIEWS', namespace)).num_ack_pending === 0,
  );
});

it('hands a decision over again until its handler succeeds', async () => {
  const namespace = uniqueId('ns');
  const onPayout = jest.fn().mockRejectedValueOnce(new Error('The bank is away.'));
  const service = await startService(namespace, { onPayout });
  await service.request('r');
  await decideNext(stack, { namespace }, approve);

  await eventually(() => service.heard.length > 0);
  expect(onPayout).toHaveBeenCalledTimes(2);
});

it("hears neither another requester's reviews nor another name's", async () => {
  const namespace = uniqueId('ns');
  const service = await startService(namespace, { concurrency: 1 });
  await stack
    .as('requester-2')
    .post('/v1/reviews', { namespace, id: 'theirs', name: 'payout', content: 1 });
  await decideNext(stack, { namespace }, approve);
  await service.request('other', { name: 'reply' });
  await decideNext(stack, { namespace }, approve);
  await service.request('ours');
  await decideNext(stack, { namespace }, approve);

  await eventually(() => service.heard.length > 0);
  expect(service.heard).toMatchObject([{ id: 'ours' }]);
});

it('hears why a request opened no review', async () => {
  const service = await startService(uniqueId('ns'));
  await service.request('r', { reviewers: ['nobody'] });
  expect(await eventually(() => service.heard[0])).toMatchObject({
    id: 'r',
    code: 'unknown_reviewer',
  });
});

it('fetches content that is too large for an event', async () => {
  const namespace = uniqueId('ns');
  const service = await startService(namespace, { http: httpOf(stack) });
  await service.request('r', { content: 'x'.repeat(300_000) });
  await decideNext(stack, { namespace }, approve);
  expect((await eventually(() => service.heard[0])).content).toHaveLength(300_000);
});

it('does not start on a consumer that holds another namespace', async () => {
  const namespace = uniqueId('ns');
  await startService(namespace);
  await expect(startService(uniqueId('ns'), { durable: namespace })).rejects.toMatchObject({
    code: 'consumer_unusable',
    message: expect.stringContaining(`.${namespace}.`),
  });
});

it('goes on after SIGKILL of the broker', async () => {
  const namespace = uniqueId('ns');
  const service = await startService(namespace);
  await stack.broker.kill();
  await stack.broker.start();

  await service.request('r');
  await eventually(() => decideNext(stack, { namespace }, approve));
  expect(await eventually(() => service.heard[0])).toMatchObject({ id: 'r', released: true });
});
