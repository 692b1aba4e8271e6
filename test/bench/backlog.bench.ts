/** How throughput, the reading routes, memory and a restart fare as the backlog grows tenfold. */
import { rmSync } from 'node:fs';
import { ALL_SERVICES } from '@countersign/testing';
import { median, medianMs, rounded, throughputOf, timed } from './measure';
import { Countersign } from './systems/countersign';

const READS = {
  firstPage: ['reviewer-2', '/v1/reviews?mine=true'],
  firstPageOfAFew: ['reviewer', '/v1/reviews?mine=true'],
  allStatuses: ['auditor', '/v1/reviews'],
  searchWithoutMatch: ['reviewer', '/v1/reviews?q=nowhere'],
  stats: ['auditor', '/v1/stats'],
};

async function memoryMB(system: Countersign, service: string) {
  return rounded((await system.metric(service, 'process_resident_memory_bytes')) / 1e6);
}

async function measure(system: Countersign, rates: number[]) {
  const figures: Record<string, number> = { roundTripsPerSecond: rounded(median(rates)) };
  for (const service of ALL_SERVICES) figures[`${service} MB`] = await memoryMB(system, service);
  for (const [name, [who, path]] of Object.entries(READS)) {
    figures[`${name}Ms`] = await medianMs(() => system.call(who, 200, path));
  }

  const gate = system.stack.replicaOf('review-gate');
  await gate.stop();
  figures.restartMs = rounded(await timed(() => gate.start()));
  await gate.stop();
  rmSync(gate.dataDir, { recursive: true });
  figures.rebuildMs = rounded(await timed(() => gate.start()));
  figures['review-gate after rebuild MB'] = await memoryMB(system, 'review-gate');
  return figures;
}

export async function run({ quick }: { quick: boolean }) {
  const sizes = quick ? [1000, 10_000] : [10_000, 100_000];
  const [rounds, trips] = quick ? [1, 1000] : [5, 2000];
  const systems = [await Countersign.start(), await Countersign.start()];
  try {
    for (const [at, system] of systems.entries()) await system.openBacklog(0, sizes[at]);
    // They take turns, and the first round only warms the code up.
    const rates: number[][] = [[], []];
    for (let round = 0; round <= rounds; round++) {
      for (const [at, system] of systems.entries())
        rates[at].push(await throughputOf(system, trips));
    }
    const few = await measure(systems[0], rates[0].slice(1));
    const many = await measure(systems[1], rates[1].slice(1));

    const rows = Object.keys(many).map((name) => [
      name,
      { [`${sizes[0]} pending`]: few[name], [`${sizes[1]} pending`]: many[name] },
    ]);
    console.table(Object.fromEntries(rows));
    const memories = Object.keys(many).filter((name) => name.endsWith(' MB'));
    return {
      backlogThroughputRatio: rounded(many.roundTripsPerSecond / few.roundTripsPerSecond, 2),
      backlogFirstPageRatio: rounded(many.firstPageMs / few.firstPageMs, 2),
      backlogMemoryMB: Math.max(...memories.map((name) => many[name])),
      backlogRestartMs: many.restartMs,
      backlogRebuildMs: many.rebuildMs,
    };
  } finally {
    for (const system of systems) await system.stop();
  }
}
