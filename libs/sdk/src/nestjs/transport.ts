import type { CloudEvent, RequestRefused, ReviewDecided } from '@countersign/contracts';
import { DEFAULT_NAMESPACE, STREAMS, subjects } from '@countersign/contracts/subjects';
import { Logger } from '@nestjs/common';
import { Server, type CustomTransportStrategy } from '@nestjs/microservices';
import type { JsMsg, NatsConnection } from 'nats';
import { CountersignError } from '../http/errors';
import { NatsCountersign } from '../nats';
import { outcomeOf } from '../reviews/outcome';
import { DurableReader, type Source } from './durable-reader';
import type { CountersignModuleOptions } from './options';
import { requestRefused, reviewDecided } from './patterns';

/** Hands this requester's decisions and refusals to `@EventPattern` methods, at least once. */
export class CountersignTransport extends Server implements CustomTransportStrategy {
  protected override readonly logger = new Logger('Countersign');
  readonly #connection: NatsConnection;
  readonly #options: CountersignModuleOptions;
  #readers: DurableReader[] = [];

  constructor(connection: NatsConnection, options: CountersignModuleOptions) {
    super();
    this.#connection = connection;
    this.#options = options;
  }

  async listen(started: (error?: unknown) => void): Promise<void> {
    const { concurrency = 8 } = this.#options;
    try {
      this.#readers = await Promise.all(
        this.#sources().map((source) => DurableReader.open(this.#connection, source, this.logger)),
      );
    } catch (error) {
      return started(error);
    }
    for (const reader of this.#readers) reader.start(concurrency);
    started();
  }

  async close(): Promise<void> {
    await Promise.all(this.#readers.map((reader) => reader.stop()));
  }

  on(): never {
    throw new CountersignError('invalid', 'Read the status of the connection that unwrap() gives.');
  }

  unwrap<T = NatsConnection>(): T {
    return this.#connection as T;
  }

  /** Only what has a handler is read, so that the rest waits for a release that handles it. */
  #sources(): Source[] {
    const { namespace = DEFAULT_NAMESPACE, requester } = this.#options;
    const { durable = `client-${requester}` } = this.#options;
    const patterns = [...this.messageHandlers.keys()];
    const sources: Source[] = [];
    if (patterns.some((pattern) => pattern.startsWith(reviewDecided()))) {
      const subject = subjects.review(namespace, '*', 'decided');
      sources.push({
        stream: STREAMS.reviews,
        durable,
        subject,
        handle: (message) => this.#decided(message),
      });
    }
    if (patterns.includes(requestRefused())) {
      const subject = subjects.refused(namespace, requester);
      sources.push({
        stream: STREAMS.refusals,
        durable: `${durable}-refused`,
        subject,
        handle: (message) => this.#refused(message),
      });
    }
    if (sources.length > 0) return sources;
    throw new CountersignError(
      'invalid',
      'No controller has an @EventPattern(reviewDecided()) method.',
    );
  }

  async #decided(message: JsMsg): Promise<void> {
    const { data } = message.json<CloudEvent<ReviewDecided>>();
    const patterns = [reviewDecided(), reviewDecided(data.name)].filter((pattern) =>
      this.messageHandlers.has(pattern),
    );
    if (data.requestedBy !== this.#options.requester || patterns.length === 0) return;
    const outcome = data.decision.contentRef
      ? await new NatsCountersign({ ...this.#options, connection: this.#connection }).wait(data)
      : outcomeOf(data);
    for (const pattern of patterns) await this.#dispatch(pattern, outcome);
  }

  async #refused(message: JsMsg): Promise<void> {
    const { data } = message.json<CloudEvent<RequestRefused>>();
    if (data.requestedBy === this.#options.requester) await this.#dispatch(requestRefused(), data);
  }

  /** A handler's failure arrives inside a resolved Observable, so that is drained before the ack. */
  async #dispatch(pattern: string, payload: object): Promise<void> {
    const result: unknown = await this.messageHandlers.get(pattern)?.(payload);
    await this.transformToObservable(result).forEach(() => undefined);
  }
}
