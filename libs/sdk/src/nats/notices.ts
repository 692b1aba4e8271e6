import type { CloudEvent, RequestRefused } from '@countersign/contracts';
import { subjects } from '@countersign/contracts/subjects';
import type { NatsConnection, Subscription } from 'nats';
import { pause } from '../http/retry';

/** Hears what concerns one review, so that its waiter can ask at once and not at the next poll. */
export class Notices {
  /** The gate's latest refusal of a request with this id. */
  refusal?: RequestRefused;
  readonly #subscriptions: Subscription[];
  #heard = new AbortController();

  constructor(connection: NatsConnection, namespace: string, id: string, requester: string) {
    this.#subscriptions = [
      connection.subscribe(subjects.review(namespace, id, 'decided'), {
        callback: (error) => void (error || this.#heard.abort()),
      }),
      connection.subscribe(subjects.refused(namespace, requester), {
        callback: (error, message) => {
          const refusal = error ? undefined : refusalIn(message.string());
          if (refusal?.id !== id) return;
          this.refusal = refusal;
          this.#heard.abort();
        },
      }),
    ];
  }

  /** Resolves when something has been heard since the last call, or else after `ms`. */
  async next(ms: number): Promise<void> {
    await pause(ms, this.#heard.signal).catch(() => undefined);
    this.#heard = new AbortController();
  }

  close(): void {
    this.#heard.abort();
    for (const subscription of this.#subscriptions) subscription.unsubscribe();
  }
}

/** A callback that throws would take the user's connection down with it. */
function refusalIn(message: string): RequestRefused | undefined {
  try {
    return (JSON.parse(message) as CloudEvent<RequestRefused>).data;
  } catch {
    return undefined;
  }
}
