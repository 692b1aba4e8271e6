import { randomUUID } from 'node:crypto';
import { STREAMS, subjects, type DeadLetter, type StreamName } from '@countersign/contracts';
import { RetentionPolicy } from 'nats';
import type { Bus } from '../bus';
import { envelopeOf } from '../events';
import { contentPrefix } from '../log/large-values';
import { STREAM_CONFIGS } from '../streams';
import type { Incoming } from './incoming';

/** Records a message that can never be handled, where operators and their alerts see it. */
export async function bury(
  bus: Bus,
  { stream, name: consumer }: { stream: StreamName; name: string },
  { subject, sequence, attempt, bytes, traceparent }: Incoming,
  error: Error,
): Promise<void> {
  const cause = error.message.slice(0, 1000);
  const data: DeadLetter = { stream, consumer, subject, sequence, attempts: attempt, cause };
  // A work queue forgets a message that is given up, so its body is kept.
  if (STREAM_CONFIGS[stream].retention === RetentionPolicy.Workqueue) {
    data.bodyObject = contentPrefix(STREAMS.deadLetters, consumer) + randomUUID();
    await bus.content.put(data.bodyObject, bytes);
  }
  const origin = { service: consumer, topic: 'message', traceparent };
  await bus.append(subjects.deadLetter(consumer), envelopeOf({ type: 'dead', data }, origin));
}
