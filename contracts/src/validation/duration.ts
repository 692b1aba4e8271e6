/** Seconds, or text such as `90s`, `30m`, `4h` or `2d`. */
export type Duration = number | string;

const UNIT_MS: Record<string, number> = { ms: 1, s: 1e3, m: 6e4, h: 3.6e6, d: 8.64e7 };
const LONGEST_MS = 3650 * 8.64e7;

export const DURATION_PATTERN = /^(\d{1,12}(?:\.\d{1,6})?) ?(ms|s|m|h|d)?$/;

/** NaN for anything that is not a duration. */
export function durationMs(duration: Duration): number {
  if (typeof duration === 'number') return Math.ceil(duration * 1000);
  const [, amount, unit = 's'] = DURATION_PATTERN.exec(duration) ?? [];
  return Math.ceil(Number(amount) * (UNIT_MS[unit] ?? NaN));
}

export function isDuration(value: unknown): value is Duration {
  if (typeof value !== 'number' && typeof value !== 'string') return false;
  const ms = durationMs(value);
  return ms > 0 && ms <= LONGEST_MS;
}
