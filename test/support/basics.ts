import { randomUUID } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Tests, benchmarks and fault runs all start in the root of the repository. */
export const ROOT = resolve('.');

export const uniqueId = (prefix = 'id') => `${prefix}-${randomUUID().slice(0, 8)}`;

export const scratchDir = () => mkdtempSync(join(tmpdir(), 'countersign-'));

/** Repeats `probe` until it neither throws nor gives false or undefined, and gives its result. */
export async function eventually<T>(
  probe: () => T | Promise<T>,
  timeoutMs = 60_000,
): Promise<Exclude<T, false | undefined>> {
  const giveUpAt = Date.now() + timeoutMs;
  for (let wait = 10; ; wait = Math.min(wait * 1.5, 200)) {
    try {
      const result = await probe();
      if (result !== false && result !== undefined) return result as Exclude<T, false | undefined>;
      if (Date.now() > giveUpAt) throw new Error(`This never came true: ${probe}`);
    } catch (error) {
      if (Date.now() > giveUpAt) throw error;
    }
    await sleep(wait);
  }
}

/** A probe that only asserts returns nothing, which `eventually` would take for "not yet". */
export async function eventuallyPasses(assertions: () => unknown, timeoutMs?: number) {
  await eventually(async () => (await assertions(), true), timeoutMs);
}
