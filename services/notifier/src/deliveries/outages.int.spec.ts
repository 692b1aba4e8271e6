import { eventually, useStack, WebhookReceiver } from '@countersign/testing';
import { actions, only, SERVICES } from '../notifier.fixture';
import { startTeams } from '../teams/teams.fixture';

let hook, added, teams, channels;

const stack = useStack(async () => {
  [hook, added, teams] = await Promise.all([
    WebhookReceiver.start(),
    WebhookReceiver.start(),
    startTeams(),
  ]);
  const retry = { attempts: 2, delay: '10ms' };
  channels = [
    hook.channel('hook', { ...only('hook'), timeout: '5m' }),
    { name: 'teams', type: 'teams', ...only('teams'), url: teams.url, retry },
  ];
  return { services: SERVICES, apart: true, settings: { channels } };
});
const { open, decide, deliveries, delivery, drained } = actions(stack);

afterAll(() => Promise.all([hook, added, teams].map((each) => each.close())));

test('killing the notifier in mid-delivery loses nothing, and a channel added meanwhile replays no history', async () => {
  const notifier = stack.replicaOf('notifier');
  hook.answer = () => new Promise(() => undefined);
  const review = await open('hook');
  const cutShort = await eventually(() => hook.calls[0]);
  await notifier.kill();
  hook.answer = () => undefined;
  await decide(review);

  stack.writeSettings({ channels: [...channels, added.channel('added')] });
  await notifier.start();
  const later = await open('hook');
  await Promise.all([drained('hook'), drained('added')]);

  expect(
    hook
      .eventsAbout(review.id)
      .map(({ type }) => type.split('.')[2])
      .sort(),
  ).toEqual(['decided', 'opened']);
  expect(hook.accepted.map(({ id }) => id)).toContain(cutShort.id);
  expect(added.accepted.map(({ event }) => event.data.id)).toEqual([later.id]);
});

test('a channel that is dead for longer than its attempts last loses nothing', async () => {
  teams.script.push(...Array(4).fill([503]));
  const reviews = [await open('teams'), await open('teams'), await open('teams')];
  await drained('teams');
  const statuses = (await deliveries({ channel: 'teams' })).map(({ status }) => status);
  expect(statuses).toEqual(['delivered', 'failed', 'failed']);

  expect((await stack.cli('admin', ['deliveries', 'retry', '--all']).exited).code).toBe(0);
  expect(reviews.map(({ id }) => teams.cardsAbout(id).length)).toEqual([1, 1, 1]);
});

test('a gate that is away uses up no attempts', async () => {
  const [gate, notifier] = SERVICES.map((name) => stack.replicaOf(name));
  await notifier.stop();
  const [forPeople, forHook] = [await open('teams'), await open('hook')];
  await gate.stop();
  await notifier.start();
  await delivery(forHook, 'delivered');

  await gate.start();
  expect(await delivery(forPeople, 'delivered')).toMatchObject({ attempts: 1 });
});

test('two replicas share the work, and deliver each event once', async () => {
  await stack.serve(['notifier']);
  const reviews = await Promise.all(Array.from({ length: 40 }, () => open('hook')));
  await drained('hook');
  const counts = reviews.map(
    ({ id }) => hook.calls.filter(({ event }) => event.data.id === id).length,
  );
  expect(counts).toEqual(Array(40).fill(1));
});
