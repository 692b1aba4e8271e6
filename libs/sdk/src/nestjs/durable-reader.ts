import type { LoggerService } from '@nestjs/common';
import { AckPolicy, type Consumer, type JsMsg, type NatsConnection, type NatsError } from 'nats';
import { CountersignError } from '../http/errors';
import { abortable, pause } from '../http/retry';

const PULL_MS = 5000;
/** Well within the 30 seconds for which the broker waits for an ack. */
const HEARTBEAT_MS = 5000;
const FIRST_REDELIVERY_MS = 500;
const LONGEST_REDELIVERY_MS = 60_000;
const NO_SUCH_CONSUMER = 10014;

export interface Source {
  stream: string;
  durable: string;
  subject: string;
  handle: (message: JsMsg) => Promise<void>;
}

/** Hands each message of one durable consumer to its handler, until that succeeds. */
export class DurableReader {
  readonly #stopping = new AbortController();
  #lanes: Promise<void>[] = [];

  private constructor(
    private readonly connection: NatsConnection,
    private readonly consumer: Consumer,
    private readonly source: Source,
    private readonly logger: LoggerService,
  ) {}

  /** A service that would never hear a decision must not start. */
  static async open(
    connection: NatsConnection,
    source: Source,
    logger: LoggerService,
  ): Promise<DurableReader> {
    const { durable, subject } = source;
    const unusable = (why: string, cause?: unknown) =>
      new CountersignError(
        'consumer_unusable',
        `Cannot read ${subject} through the consumer ${durable}: ${why}`,
        { cause },
      );
    const consumer = await findOrCreate(connection, source).catch((cause: Error) => {
      const remedy = 'Where the broker has accounts, declare it under broker.durables.';
      throw unusable(`${cause.message}. ${remedy}`, cause);
    });
    const { filter_subject: held } = (await consumer.info(true)).config;
    if (held !== subject) throw unusable(`it holds ${held}. Choose another with \`durable\`.`);
    return new DurableReader(connection, consumer, source, logger);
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

  /** Stopping withdraws the pull, so that the next message goes to another replica. */
  async #pull(): Promise<JsMsg | undefined> {
    const batch = await this.consumer.fetch({ max_messages: 1, expires: PULL_MS });
    try {
      const first = await abortable(batch[Symbol.asyncIterator]().next(), this.#stopping.signal);
      return first.done ? undefined : first.value;
    } finally {
      batch.stop();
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

/** A new one starts at the beginning of the stream, so a decision from before the first start counts. */
async function findOrCreate(
  connection: NatsConnection,
  { stream, durable, subject }: Source,
): Promise<Consumer> {
  const find = () => connection.jetstream().consumers.get(stream, durable);
  try {
    return await find();
  } catch (error) {
    if ((error as NatsError).api_error?.err_code !== NO_SUCH_CONSUMER) throw error;
  }
  const { consumers } = await connection.jetstreamManager({ checkAPI: false });
  await consumers.add(stream, {
    durable_name: durable,
    filter_subject: subject,
    ack_policy: AckPolicy.Explicit,
  });
  return find();
}
