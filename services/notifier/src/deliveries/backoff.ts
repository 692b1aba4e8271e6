import type { DeliveryFailure } from './failure';

export interface RetryPolicy {
  attempts: number;
  delayMs: number;
  maxDelayMs: number;
}

/** A mistaken header must not silence a channel for a year. */
const LONGEST_RETRY_AFTER_MS = 24 * 3600 * 1000;

/** Reads both forms of `Retry-After`: seconds, and an HTTP date. */
export function retryAfterMs(header: string | null | undefined, now: number): number | undefined {
  if (!header) return undefined;
  const ms = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return ms > 0 ? Math.min(Math.ceil(ms), LONGEST_RETRY_AFTER_MS) : undefined;
}

/**
 * How long to wait after the given number of failed attempts, or undefined to give up. `draw`, from
 * 0 to 1, spreads the deliveries that failed together.
 */
export function pauseAfter(
  attempts: number,
  { advice }: DeliveryFailure,
  policy: RetryPolicy,
  draw: number,
): number | undefined {
  if (advice.isFinal || attempts >= policy.attempts) return undefined;
  const doubled = Math.min(policy.delayMs * 2 ** (attempts - 1), policy.maxDelayMs);
  return Math.max(Math.ceil(doubled * (1 - draw / 4)), advice.retryAfterMs ?? 0);
}
