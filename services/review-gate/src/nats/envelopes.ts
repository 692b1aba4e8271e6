import { ID_PATTERN, isRecord, Problem, ReviewRequest, validated } from '@countersign/contracts';

export interface Unwrapped {
  readonly body: unknown;
  /** A CloudEvent's, which stands in for the request's. */
  readonly id?: unknown;
  readonly traceparent?: string;
}

/** Finds the request in plain JSON, in a CloudEvent, or in what Nest's `ClientProxy.emit` sends. */
export function unwrap(message: unknown): Unwrapped {
  if (!isRecord(message)) return { body: message };
  if ('specversion' in message) {
    const { data, id, traceparent } = message;
    return {
      body: data,
      id,
      traceparent: typeof traceparent === 'string' ? traceparent : undefined,
    };
  }
  return 'pattern' in message && 'data' in message ? unwrap(message.data) : { body: message };
}

function idIn({ body, id }: Unwrapped): string | undefined {
  const named = isRecord(body) && body.id !== undefined ? body.id : id;
  return typeof named === 'string' && ID_PATTERN.test(named) ? named : undefined;
}

/** The id that a refusal names. It is read leniently, as the strict parser may be what refused. */
export function idInRefused(bytes: Uint8Array): string | undefined {
  try {
    return idIn(unwrap(JSON.parse(new TextDecoder().decode(bytes))));
  } catch {
    return undefined;
  }
}

export function requestIn(
  message: Unwrapped,
  namespace: string,
): { request: ReviewRequest; id: string } {
  const refuse = (field: string, text: string) =>
    Problem.of('invalid', 'invalid', [{ path: [field], message: text }]);
  if (message.body === undefined)
    throw refuse('data', 'is required, and holds the request as JSON');
  const request = validated(ReviewRequest, message.body);
  const id = idIn(message);
  if (id === undefined) {
    throw refuse('id', 'is required on NATS, as 1 to 128 letters, digits, "_" or "-"');
  }
  if ((request.namespace ?? namespace) !== namespace) {
    throw refuse('namespace', 'must be the namespace of the subject');
  }
  return { request, id };
}
