/** How the gate's reading routes, memory and restart fare as the backlog grows tenfold. */
import { rmSync } from 'node:fs';
import { Stack, type Replica } from '@countersign/testing';

const IN_FLIGHT = 64;
const SAMPLES = 21;

const READS = {
  firstPage: ['auditor', '/v1/reviews?status=pending'],
  allStatuses: ['auditor', '/v1/reviews'],
  mine: ['reviewer', '/v1/reviews?mine=true'],
  searchWithoutMatch: ['reviewer', '/v1/reviews?q=nowhere'],
  stats: ['auditor', '/v1/stats'],
  metrics: ['auditor', '/metrics'],
};

async function timed(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return Math.round((performance.now() - start) * 10) / 10;
}

export async function median(work: () => Promise<unknown>) {
  const samples: number[] = [];
  while (samples.length < SAMPLES) samples.push(await timed(work));
  return samples.sort((a, b) => a - b)[SAMPLES >> 1];
}

export async function openBacklog(gate: Replica, from: number, to: number) {
  let next = from;
  const sender = async () => {
    for (let n; (n = next++) < to;) {
      const { status } = await gate.as(n % 3 ? 'requester' : 'requester-2').post('/v1/reviews', {
        namespace: `team-${n % 5}`,
        name: `task-${n % 20}`,
        prompt: `Is the reply for order ${n} safe to send?`,
        content: 'x'.repeat(2048),
        // The reviewer who is measured has to find their few among the others' many.
        reviewers: n % 97 === 0 ? ['reviewer'] : ['reviewer-2'],
        timeout: '30d',
      });
      if (status !== 201) throw new Error(`Opening a review answered ${status}.`);
    }
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, sender));
}

async function measure(gate: Replica) {
  const figures: Record<string, number> = {};
  for (const [name, [who, path]] of Object.entries(READS)) {
    const read = async () => {
      const { status } = await gate.as(who).get(path);
      if (status !== 200) throw new Error(`${path} answered ${status}.`);
    };
    figures[`${name}Ms`] = await median(read);
  }
  figures.memoryMB = await memoryOf(gate);
  await gate.stop();
  figures.restartMs = await timed(() => gate.start());
  await gate.stop();
  rmSync(gate.dataDir, { recursive: true });
  figures.rebuildMs = await timed(() => gate.start());
  figures.memoryAfterRebuildMB = await memoryOf(gate);
  return figures;
}

async function memoryOf(gate: Replica) {
  const { body } = await gate.as().get('/metrics');
  return Math.round(Number(/^process_resident_memory_bytes (\d+)/m.exec(body)![1]) / 1e6);
}

export async function run({ quick }: { quick: boolean }) {
  const stack = await new Stack().start({ services: ['review-gate'] });
  try {
    const [gate] = stack.replicas;
    const [few, many] = quick ? [1000, 10_000] : [10_000, 100_000];
    await openBacklog(gate, 0, few);
    const before = await measure(gate);
    await openBacklog(gate, few, many);
    const after = await measure(gate);

    const rows = Object.keys(after).map((name) => [
      name,
      { [`${few} pending`]: before[name], [`${many} pending`]: after[name] },
    ]);
    console.table(Object.fromEntries(rows));
    return {
      backlogFirstPageRatio: after.firstPageMs / before.firstPageMs,
      backlogMemoryMB: Math.max(after.memoryMB, after.memoryAfterRebuildMB),
      backlogRestartMs: after.restartMs,
      backlogRebuildMs: after.rebuildMs,
    };
  } finally {
    await stack.stop();
  }
}
