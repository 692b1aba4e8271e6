import { AckPolicy, DeliverPolicy } from 'nats';
import type { Bus } from '../bus';
import { ignoring } from '../errors';
import type { Durable } from './clients';

/** Makes the durable as declared. One that is already so keeps its position. */
export async function declareDurable(
  { manager: { consumers } }: Bus,
  { stream, consumer, subject }: Durable,
): Promise<'created' | 'kept' | 'replaced'> {
  const existing = await consumers.info(stream, consumer).catch(ignoring('noSuchConsumer'));
  if (existing?.config.filter_subject === subject) return 'kept';
  // An update would leave it holding unacknowledged events of the old subject.
  if (existing) await consumers.delete(stream, consumer);
  await consumers.add(stream, {
    durable_name: consumer,
    filter_subject: subject,
    ack_policy: AckPolicy.Explicit,
    deliver_policy: DeliverPolicy.All,
  });
  return existing ? 'replaced' : 'created';
}
