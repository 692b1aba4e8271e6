/**
 * Why an attempt did not reach its channel. The message is stored for good and shown to operators,
 * so it is always our own wording: a server's answer can quote the content, and a URL can be secret.
 */
export class DeliveryFailure extends Error {
  override name = 'DeliveryFailure';

  constructor(
    cause: string,
    readonly advice: {
      /** Trying again cannot help until somebody has changed something. */
      isFinal?: boolean;
      /** The other side asked to be left alone for this long. */
      retryAfterMs?: number;
    } = {},
  ) {
    super(cause);
  }
}

/** For a request that got no answer. Only the system's error code is taken from `error`. */
export function unanswered(peer: string, error: unknown, timeoutMs: number): DeliveryFailure {
  const { name, code, cause } = error as Error & { code?: unknown; cause?: { code?: unknown } };
  if (name === 'TimeoutError' || code === 'ETIMEDOUT') {
    return new DeliveryFailure(`${peer} did not answer within ${timeoutMs / 1000} s.`);
  }
  const why = cause?.code ?? code;
  return new DeliveryFailure(
    `${peer} could not be reached${typeof why === 'string' ? ` (${why})` : ''}.`,
  );
}
