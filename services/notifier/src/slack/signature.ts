import { createHmac, timingSafeEqual } from 'node:crypto';

/** How far a callback's timestamp may be from our clock, either way. */
const TOLERANCE_MS = 5 * 60_000;

export interface SignedCallback {
  timestamp: string | undefined;
  signature: string | undefined;
  body: Buffer;
}

export function isFresh({ timestamp }: SignedCallback, now: number): boolean {
  return Math.abs(now - Number(timestamp) * 1000) <= TOLERANCE_MS;
}

export function isSignedWith(secret: string, callback: SignedCallback): boolean {
  const { timestamp = '', signature = '', body } = callback;
  const mac = createHmac('sha256', secret).update(`v0:${timestamp}:`).update(body).digest('hex');
  const expected = Buffer.from(`v0=${mac}`);
  const given = Buffer.from(signature);
  return given.length === expected.length && timingSafeEqual(given, expected);
}
