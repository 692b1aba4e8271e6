import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { System } from './systems/system';

const IN_FLIGHT = 64;

/** Long enough for each system's waiter to be in place, and for the last trip's writes to end. */
const SETTLE_MS = 15;

export function percentile(samples: number[], share: number) {
  return samples.toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1];
}

export const median = (samples: number[]) => percentile(samples, 0.5);

export const rounded = (value: number, digits = 0) => Number(value.toFixed(digits));

export async function timed(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function medianMs(work: () => Promise<unknown>) {
  const samples: number[] = [];
  while (samples.length < 21) samples.push(await timed(work));
  return rounded(median(samples), 1);
}

/** Does `work` for each number below `count`, 64 at a time. */
export async function inFlight(count: number, work: (n: number) => Promise<unknown>) {
  let next = 0;
  const worker = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, worker));
}

/** Round trips a second. The clock stops when the system has settled. */
export async function throughputOf(system: System, trips: number) {
  const ms = await timed(async () => {
    await inFlight(trips, async () => {
      const { decide, woken } = await system.open(randomUUID());
      await Promise.all([decide(), woken]);
    });
    await system.settled();
  });
  return (trips * 1000) / ms;
}

/** Milliseconds from sending a decision to its waiter's waking, with one in flight. */
export async function latenciesOf(system: System, trips: number) {
  const samples: number[] = [];
  while (samples.length < trips) {
    const { decide, woken } = await system.open(randomUUID());
    await sleep(SETTLE_MS);
    const start = performance.now();
    await Promise.all([decide(), woken.then(() => samples.push(performance.now() - start))]);
  }
  await system.settled();
  return samples;
}

/** The systems take turns, so that a slow spell of the machine falls on all of them. */
export async function compare<Name extends string>(systems: Record<Name, System>, quick: boolean) {
  const [rounds, trips, singles] = quick ? [1, 1000, 100] : [5, 4000, 200];
  const entrants = Object.entries<System>(systems).map(([name, system]) => ({
    name,
    system,
    rates: [] as number[],
    latencies: [] as number[],
  }));
  for (const { system } of entrants) await throughputOf(system, trips);
  for (let round = 0; round < rounds; round++) {
    for (const { system, rates, latencies } of entrants) {
      rates.push(await throughputOf(system, trips));
      latencies.push(...(await latenciesOf(system, singles)));
    }
  }
  const rows = entrants.map(({ name, rates, latencies }) => [
    name,
    {
      perSecond: rounded(median(rates)),
      slowestRound: rounded(Math.min(...rates)),
      fastestRound: rounded(Math.max(...rates)),
      p50Ms: rounded(median(latencies), 1),
      p99Ms: rounded(percentile(latencies, 0.99), 1),
    },
  ]);
  const table: Record<Name, { perSecond: number; p99Ms: number }> = Object.fromEntries(rows);
  console.table(table);
  return table;
}
