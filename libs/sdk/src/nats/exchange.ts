import type { NatsConnection, NatsError } from 'nats';
import { CountersignError, errorOfProblem, isProblem } from '../http/errors';
import { abortable } from '../http/retry';

const REPLY_TIMEOUT_MS = 5000;

interface StreamRefusal {
  error?: { code: number; description: string };
}

/** One request and its JSON reply. Every way to fail becomes a coded error. */
export async function exchange<Reply>(
  connection: NatsConnection,
  subject: string,
  body: string,
  signal?: AbortSignal,
): Promise<Reply> {
  const sent = connection.request(subject, body, { timeout: REPLY_TIMEOUT_MS }).catch((cause) => {
    throw errorOfBroker(cause as NatsError, subject);
  });
  const reply = (await abortable(sent, signal)).json<Reply & StreamRefusal>();
  if (isProblem(reply)) throw errorOfProblem(reply);
  if (!reply.error) return reply;
  const { code: status, description } = reply.error;
  throw new CountersignError('not_queued', `The broker refused ${subject}: ${description}.`, {
    status,
  });
}

function errorOfBroker(cause: NatsError, subject: string): CountersignError {
  switch (cause.code) {
    case 'MAX_PAYLOAD_EXCEEDED':
      return new CountersignError(
        'too_large_for_nats',
        "The request is above the broker's message size. Give the client the `http` option.",
        { status: 413, cause },
      );
    case 'PERMISSIONS_VIOLATION':
      return new CountersignError('forbidden', `This NATS user may not use ${subject}.`, {
        status: 403,
        cause,
      });
    case 'CONNECTION_CLOSED':
    case 'CONNECTION_DRAINING':
      return new CountersignError(
        'connection_closed',
        'The NATS connection is closed. To outlast any outage, connect with maxReconnectAttempts: -1.',
        { cause },
      );
    default:
      return new CountersignError(
        'connection_lost',
        `Nothing answered on ${subject} (${cause.code}). The outcome is unknown: repeat the call with the same id.`,
        { cause },
      );
  }
}
