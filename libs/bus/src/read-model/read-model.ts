import { EventEmitter } from 'node:events';
import { Problem, type StreamName } from '@countersign/contracts';
import { Logger } from '@nestjs/common';
import type { Bus } from '../bus';
import { followUntilBroken } from '../consumers/follow';
import { readStored, type DomainEvent, type Stored } from '../events';
import { backoffMs, pause } from '../waiting';
import { ModelFile, START, type Database, type Position } from './database';

export interface ReadModelDefinition<Event extends DomainEvent> {
  name: string;
  stream: StreamName;
  /** From 1. Raise it when the schema or the projection changes: the model is then rebuilt. */
  version: number;
  schema: string;
  /** Called again after each rebuild or failed batch. Large values come as their `contentRef`. */
  project: (db: Database) => (event: Stored<Event>) => void;
}

/** Under load, events wait this long to share a transaction, unless a reader needs them. */
const BATCH_MS = 20;
const LARGEST_BATCH = 1000;
const LONGEST_CATCH_UP_MS = 10_000;

interface Waiter {
  sequence: number;
  wake: () => void;
}

/** This replica's SQLite copy of a stream, for lists and searches. It decides nothing. */
export class ReadModel<Event extends DomainEvent> extends EventEmitter<{
  /** As soon as it arrives, before it can be queried. */
  received: [event: Stored<Event>];
  /** After the commit. */
  applied: [events: Stored<Event>[]];
}> {
  readonly db: Database;
  /** False until it has caught up, and again while it is rebuilt or cannot apply an event. */
  isReady = false;

  private readonly file: ModelFile;
  private readonly logger;
  private readonly stopping = new AbortController();
  private readonly waiters = new Set<Waiter>();
  private position: Position;
  private apply: (event: Stored<Event>) => void;
  private readyAt = Infinity;
  private batch: Stored<Event>[] = [];
  private timer?: NodeJS.Timeout;
  private feed = new AbortController();
  private feeding?: Promise<void>;

  constructor(
    private readonly bus: Bus,
    path: string,
    readonly definition: ReadModelDefinition<Event>,
  ) {
    super();
    this.setMaxListeners(0);
    this.logger = new Logger(definition.name);
    this.file = new ModelFile(path, definition.version, definition.schema);
    this.db = this.file.db;
    this.position = this.file.position;
    this.apply = definition.project(this.db);
  }

  /** The last stream sequence that queries see. */
  get sequence(): number {
    return this.position.sequence;
  }

  /** Resolves when it has caught up for the first time. */
  async start(signal?: AbortSignal): Promise<void> {
    this.feeding = this.feedForEver();
    while (!this.isReady) {
      signal?.throwIfAborted();
      await pause(10);
    }
  }

  /** Resolves once queries see all that was stored before this call, through any replica. */
  async catchUp(): Promise<void> {
    const { lastSequence } = await this.bus.stateOf(this.definition.stream);
    await this.reached(lastSequence);
  }

  /** Resolves once queries see the event at `sequence`; a 503 if that takes too long. */
  async reached(sequence: number): Promise<void> {
    this.flush();
    if (this.isReady && this.sequence >= sequence) return;
    await new Promise<void>((resolve, reject) => {
      const timer = setTimeout(() => {
        this.waiters.delete(waiter);
        const detail = 'This replica is still catching up; repeat the request.';
        reject(new Problem('unavailable', 'catching_up', detail, { retryAfter: 1 }));
      }, LONGEST_CATCH_UP_MS).unref();
      const wake = () => {
        clearTimeout(timer);
        resolve();
      };
      const waiter = { sequence, wake };
      this.waiters.add(waiter);
    });
  }

  async close(): Promise<void> {
    this.stopping.abort();
    this.feed.abort();
    await this.feeding;
    clearTimeout(this.timer);
    this.db.close();
  }

  private async feedForEver(): Promise<void> {
    const { stream } = this.definition;
    for (let failures = 1; !this.stopping.signal.aborted; failures++) {
      const { signal } = (this.feed = new AbortController());
      try {
        await this.checkPosition();
        const after = this.sequence;
        for await (const event of followUntilBroken<Event>(this.bus, { stream, after, signal })) {
          if (signal.aborted) break;
          this.receive(event);
          if (this.isReady) failures = 1;
        }
      } catch (error) {
        if (!(error instanceof Problem && error.code === 'broker_unavailable')) this.halt(error);
      }
      this.flush();
      await pause(backoffMs(failures, this.isReady ? 500 : 2000), this.stopping.signal);
    }
  }

  /** Starts afresh unless the stream is still the one from which this copy was made. */
  private async checkPosition(): Promise<void> {
    const { stream, project } = this.definition;
    const { sequence, eventId } = this.position;
    const { created, lastSequence } = await this.bus.stateOf(stream);
    const last = sequence > 0 ? await this.bus.message(stream, { seq: sequence }) : undefined;
    const isSameStream =
      created === this.position.created &&
      (last ? readStored(last).envelope.id === eventId : sequence <= lastSequence);
    if (!isSameStream) {
      if (sequence > 0) this.logger.warn('The stream was replaced; rebuilding the read model');
      this.isReady = false;
      this.file.clear();
      this.position = { ...START, created };
      this.apply = project(this.db);
    }
    this.readyAt = lastSequence;
    this.settle();
  }

  private receive(event: Stored<Event>): void {
    this.batch.push(event);
    this.emit('received', event);
    const isAwaited =
      event.sequence === this.readyAt ||
      (this.waiters.size > 0 && [...this.waiters].some((each) => each.sequence === event.sequence));
    if (isAwaited || this.batch.length >= LARGEST_BATCH) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  private flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const events = this.batch;
    const last = events.at(-1);
    if (!last) return;
    this.batch = [];
    const position = { ...this.position, sequence: last.sequence, eventId: last.envelope.id };
    try {
      this.db.transaction(() => {
        for (const event of events) this.apply(event);
        this.file.position = position;
      })();
    } catch (error) {
      return this.halt(error);
    }
    this.position = position;
    this.settle();
    this.emit('applied', events);
  }

  private settle(): void {
    this.isReady ||= this.sequence >= this.readyAt;
    for (const waiter of this.waiters) {
      if (!this.isReady || waiter.sequence > this.sequence) continue;
      this.waiters.delete(waiter);
      waiter.wake();
    }
  }

  /** Skipping an event would make every list wrong, so it stops there and tries again. */
  private halt(error: unknown): void {
    this.logger.error({ err: error }, 'The read model cannot go on');
    this.isReady = false;
    this.readyAt = Infinity;
    this.feed.abort();
    if (isCorruption(error)) this.file.remove();
    else this.apply = this.definition.project(this.db);
  }
}

function isCorruption(error: unknown): boolean {
  return `${(error as { code?: string }).code}`.startsWith('SQLITE_CORRUPT');
}
