/** The commands' rules, on one broker. installed.spec.ts restores a cluster of three. */
import { appendFileSync, cpSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, freePort, useStack } from '@countersign/testing';
import { actionsOn } from './operator.fixture';

const stack = useStack({ services: ['review-gate', 'audit'] });
const { succeeds, refuses, open, approve, entryOf, close } = actionsOn(stack);
const at = (...names) => join(stack.dir, ...names);
const get = async (path) => (await stack.as('auditor').get(path)).body;

async function keepCheckpoint(name, size) {
  const note = await eventually(async () => {
    const latest = await get('/v1/audit/checkpoint');
    return latest.split('\n')[1] === `${size}` && latest;
  });
  writeFileSync(at(name), note);
  return note;
}

let [early, late] = ['', ''];

beforeAll(async () => {
  await close('default', 'first');
  await open('default', 'pending');
  early = await keepCheckpoint('early.checkpoint', 1);
  await succeeds('backup', at('early'));
  await close('default', 'second');
  late = await keepCheckpoint('late.checkpoint', 2);
});

describe('backup', () => {
  it('is readable by its owner alone', () => {
    const paths = ['', ...readdirSync(at('early'))].map((name) => at('early', name));
    expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  });

  it('overwrites nothing', () => refuses(['backup', at('early')], /is not empty/));

  it('keeps the newest that are whole, and whatever else is in the folder', async () => {
    const [oldest, whole, cutShort] = [1, 2, 3].map((day) => `2020010${day}T000000.000Z`);
    for (const name of [oldest, whole]) cpSync(at('early'), at('dated', name), { recursive: true });
    for (const name of [cutShort, 'notes']) mkdirSync(at('dated', name));
    await succeeds('backup', at('dated'), '--keep=2');
    expect(readdirSync(at('dated'))).toEqual([whole, cutShort, expect.any(String), 'notes']);
  });

  it('does not wait for a broker that is not there', async () => {
    const env = { NATS_URL: `nats://127.0.0.1:${await freePort()}` };
    const { code, stderr } = await stack.cli('admin', ['backup', at('none')], { env }).exited;
    expect([code, stderr]).toEqual([2, expect.stringContaining('Cannot use the broker')]);
  });
});

describe('restore', () => {
  const restore = (backup, ...flags) => ['restore', at(backup), ...flags];
  const holding = (name) => `--checkpoint=${at(`${name}.checkpoint`)}`;

  it('refuses while a service runs', async () => {
    await refuses(restore('early', '--new-origin', '--replace'), /Stop all services first/);
  });

  it('refuses, and touches nothing, when it would lose or contradict something', async () => {
    await succeeds('backup', at('late'));
    await stack.replicas[0].stop();
    cpSync(at('late'), at('damaged'), { recursive: true });
    appendFileSync(at('damaged', 'COUNTERSIGN_REVIEWS.snapshot'), 'x');
    const refusals = [
      [restore('late', '--replace'), /--checkpoint FILE, or consent/],
      [restore('late', holding('late')), /To erase them, add --replace/],
      [restore('dated', '--new-origin', '--replace'), /backup\.json is missing/],
      [restore('damaged', '--new-origin', '--replace'), /REVIEWS does not match its checksum/],
      [restore('early', holding('late'), '--replace'), /given checkpoint covers 2 .* only 1/],
      [restore('early', holding('early'), '--replace'), /broker's last checkpoint covers 2/],
    ];
    for (const [args, cause] of refusals) await refuses(args, cause);

    await stack.replicas[0].start();
    expect(await get('/v1/audit/checkpoint')).toBe(late);
  });

  it('goes back past a checkpoint only under a new origin, and the read models follow', async () => {
    await stack.replicas[0].stop();
    await succeeds(...restore('early', '--new-origin', '--replace'));
    await stack.replicas[0].start();

    const [origin, size, root] = (await keepCheckpoint('new.checkpoint', 1)).split('\n');
    expect(origin).not.toBe(early.split('\n')[0]);
    expect([size, root]).toEqual(early.split('\n').slice(1, 3));
    expect((await get('/v1/reviews')).items.map(({ id }) => id).sort()).toEqual([
      'first',
      'pending',
    ]);
    await approve('default', 'pending');
    expect(await entryOf('default', 'pending')).toMatchObject({ index: 1 });
  });

  it('brings back a request that was still in the queue', async () => {
    await keepCheckpoint('new.checkpoint', 2);
    await stack.replicas[0].stop();
    const request = JSON.stringify({ id: 'queued', name: 'refund', content: 'Refund 40' });
    await (
      await stack.nats()
    )
      .jetstream()
      .publish('countersign.request.default.requester', request);
    await succeeds('backup', at('queued'));
    await succeeds(...restore('queued', holding('new'), '--replace'));
    await stack.replicas[0].start();
    await eventually(async () => (await get('/v1/reviews/default/queued')).status === 'pending');
  });
});
