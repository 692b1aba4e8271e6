import type { ConnectionOptions } from 'nats';
import type { NatsOptions } from '../nats';

export interface CountersignModuleOptions extends Omit<NatsOptions, 'connection'> {
  /** For `connect` of `nats`. Reconnects are unlimited unless you say otherwise. */
  nats: ConnectionOptions;
  /**
   * The JetStream consumer that remembers which events this service has handled. Its replicas share
   * it. By default `client-REQUESTER`. Refusals have their own, with `-refused` added.
   */
  durable?: string;
  /** How many handlers run at once in each replica: 8 by default. */
  concurrency?: number;
}
