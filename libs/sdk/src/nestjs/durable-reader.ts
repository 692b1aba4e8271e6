import type { LoggerService } from '@nestjs/common';
import { AckPolicy, nanos, type JsMsg, type NatsConnection } from 'nats';
import { abortable, pause } from '../http/retry';

const PULL_MS = 5000;
const ACK_WAIT_MS = 30_000;
const HEARTBEAT_MS = 5000;
const FIRST_REDELIVERY_MS = 500;
const LONGEST_REDELIVERY_MS = 60_000;

export interface Source {
  stream: string;
  durable: string;
  subject: string;
  handle: (message: JsMsg) => Promise<void>;
}

/**
 * Reads a durable consumer with pulls and acks alone. The newer consumer API of `nats` would first
 * ask for the consumer's info, which a client's account cannot reach in production.
 */
export class DurableReader {
  readonly #stopping = new AbortController();
  #lanes: Promise<void>[] = [];

  constructor(
    private readonly connection: NatsConnection,
    private readonly source: Source,
    private readonly logger: LoggerService,
  ) {}

  /** Starts at the beginning of the stream, so a decision made before the first start counts. */
  async create(): Promise<void> {
    const { stream, durable, subject } = this.source;
    const { consumers } = await this.connection.jetstreamManager({ checkAPI: false });
    await consumers.add(stream, {
      durable_name: durable,
      filter_subject: subject,
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(ACK_WAIT_MS),
    });
  }

  /** Each lane pulls one message at a time, so a slow handler holds up no other. */
  start(lanes: number): void {
    this.#lanes = Array.from({ length: lanes }, (_, lane) => this.#run(lane));
  }

  /** Resolves when the handlers that are running have finished. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await Promise.all(this.#lanes);
  }

  async #run(lane: number): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted && !this.connection.isClosed()) {
      try {
        const message = await this.#pull();
        if (message) await this.#deliver(message);
      } catch (error) {
        if (signal.aborted) return;
        const { stream, durable } = this.source;
        if (lane === 0)
          this.logger.warn(`Cannot read the consumer ${durable} of ${stream}: ${String(error)}`);
        await pause(PULL_MS, signal).catch(() => undefined);
      }
    }
  }

  async #pull(): Promise<JsMsg | undefined> {
    const { stream, durable } = this.source;
    const batch = this.connection
      .jetstream()
      .fetch(stream, durable, { batch: 1, expires: PULL_MS });
    const first = (async () => {
      for await (const message of batch) return message;
      return undefined;
    })();
    try {
      return await abortable(first, this.#stopping.signal);
    } catch (error) {
      // What arrives too late for this replica goes to another at once.
      first.then((late) => late?.nak()).catch(() => undefined);
      throw error;
    }
  }

  /** Acks only after success. A failing handler is tried again for ever: no decision is dropped. */
  async #deliver(message: JsMsg): Promise<void> {
    const heartbeat = setInterval(
      () => this.connection.isClosed() || message.working(),
      HEARTBEAT_MS,
    );
    try {
      await this.source.handle(message);
      message.ack();
    } catch (error) {
      const delayMs = Math.min(
        FIRST_REDELIVERY_MS * 2 ** (message.info.deliveryCount - 1),
        LONGEST_REDELIVERY_MS,
      );
      // Nest has logged a handler's own error, and hands on only a masked copy.
      const cause = error instanceof Error ? `: ${error.message}` : '';
      this.logger.warn(
        `Handling ${message.subject} failed, and is repeated in ${delayMs} ms${cause}`,
      );
      message.nak(delayMs);
    } finally {
      clearInterval(heartbeat);
    }
  }
}
