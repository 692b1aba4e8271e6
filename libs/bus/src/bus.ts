import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import type { CloudEvent, StreamName } from '@countersign/contracts';
import { Logger } from '@nestjs/common';
import {
  Events,
  headers,
  type JetStreamClient,
  type JetStreamManager,
  type MsgHdrs,
  type MsgRequest,
  type NatsConnection,
  type StoredMsg,
} from 'nats';
import { Bucket } from './bucket';
import {
  connectOnce,
  inboxPrefixOf,
  isNewEnough,
  OLDEST_BATCHING_BROKER,
  patiently,
  type BrokerAccess,
} from './connection';
import { asProblem, brokerUnavailable, ignoring } from './errors';
import { readStored, type DomainEvent, type Stored } from './events';
import { Leases } from './leases';
import { appendSubject, BUCKET_CONFIGS, BUCKETS, STREAM_CONFIGS } from './streams';

const BROKER_TIMEOUT_MS = 4000;
/** Longer than an election. A node that fails every call for so long is cut off from its cluster. */
const LEAVE_NODE_AFTER_MS = 10_000;

/** A single server syncs six times for a batch of any size, and once for a lone append. */
const SMALLEST_BATCH = 8;

/** Holds the sequence that an append expected, which chains each event to the one before it. */
export const PREVIOUS_HEADER = 'Countersign-Previous';

/** An append succeeds only if the last message under `subject` has this sequence; 0 for none. */
export interface Expectation {
  subject: string;
  sequence: number;
}

export interface Append {
  subject: string;
  event: CloudEvent;
  expected: Expectation;
}

export interface StreamState {
  created: string;
  /** 0 when the stream is empty. */
  lastSequence: number;
  messages: number;
  bytes: number;
  maxBytes?: number;
}

export interface Lag {
  stream: string;
  consumer: string;
  messages: number;
}

/** The services' connection to NATS. A call that the broker fails rejects with a 503 problem. */
export class Bus extends EventEmitter<{ disconnect: []; reconnect: [] }> {
  isConnected = true;
  /** The durable consumers that are running on this connection. */
  readonly consumers = new Set<{ lag(): Promise<Lag> }>();
  private endOfTurn?: Promise<unknown>;
  private readonly logger = new Logger('bus');
  private readonly leases = new Leases((stream) => this.manager.streams.info(stream));
  /** The way to fail each call that is waiting for its answer. */
  private readonly waiting = new Set<(problem: Error) => void>();
  private failingSince?: number;

  constructor(
    readonly nats: NatsConnection,
    readonly inboxPrefix: string,
    private readonly jetStream: JetStreamClient,
    readonly manager: JetStreamManager,
    readonly content: Bucket,
    readonly transit: Bucket,
  ) {
    super();
    this.setMaxListeners(0);
    void this.watchConnection();
  }

  /** Waits for the broker, and creates the streams that it lacks. */
  static async open(access: BrokerAccess, signal?: AbortSignal): Promise<Bus> {
    const nats = await patiently(() => connectOnce(access), signal);
    try {
      return await patiently(() => Bus.over(nats, access), signal);
    } catch (error) {
      await nats.close();
      throw error;
    }
  }

  private static async over(nats: NatsConnection, access: BrokerAccess): Promise<Bus> {
    const { replicas = 1 } = access;
    const jetStream = nats.jetstream({ timeout: BROKER_TIMEOUT_MS });
    const manager = await nats.jetstreamManager({ timeout: BROKER_TIMEOUT_MS });
    const existing = new Set(await manager.streams.names().next());
    // One that exists is left as it is: an operator may have tuned its limits or placement.
    for (const [name, config] of Object.entries({ ...STREAM_CONFIGS, ...BUCKET_CONFIGS })) {
      if (!existing.has(name))
        await manager.streams.add({ ...config, name, num_replicas: replicas });
    }
    const content = await jetStream.views.os(BUCKETS.content);
    const transit = await jetStream.views.os(BUCKETS.transit);
    return new Bus(
      nats,
      inboxPrefixOf(access),
      jetStream,
      manager,
      new Bucket(content),
      new Bucket(transit),
    );
  }

  /** Stores an event under `subject`. Gives its sequence, or undefined if `expected` is stale. */
  async append(
    subject: string,
    event: CloudEvent | Uint8Array,
    expected?: Expectation,
  ): Promise<number | undefined> {
    const fields = headersFor(expected);
    const bytes = event instanceof Uint8Array ? event : Buffer.from(JSON.stringify(event));
    // The appends of one turn of the event loop then leave in one write to the socket.
    await (this.endOfTurn ??= setImmediate().then(() => (this.endOfTurn = undefined)));
    return this.call(() =>
      this.jetStream
        .publish(appendSubject(subject), bytes, { headers: fields })
        .then(({ seq }) => seq, ignoring('conflict')),
    );
  }

  /**
   * Tries to store events of one stream as an atomic batch, which costs the broker far fewer synced
   * writes. False says only that they were not confirmed, for whatever cause: `append` each then,
   * which names the cause, and whose expectation keeps it from being stored twice.
   */
  async appendTogether(appends: readonly Append[]): Promise<boolean> {
    const { length } = appends;
    const areUnrelated = new Set(appends.map(({ expected }) => expected.subject)).size === length;
    if (length < SMALLEST_BATCH || !areUnrelated || !this.isConnected) return false;
    if (!isNewEnough(this.nats.info?.version ?? '', OLDEST_BATCHING_BROKER)) return false;

    const batch = randomUUID();
    let ack: object = {};
    try {
      for (const [at, { subject, event, expected }] of appends.entries()) {
        const fields = headersFor(expected);
        fields.set('Nats-Batch-Id', batch);
        fields.set('Nats-Batch-Sequence', `${at + 1}`);
        const bytes = Buffer.from(JSON.stringify(event));
        if (at + 1 < length) {
          this.nats.publish(appendSubject(subject), bytes, { headers: fields });
        } else {
          fields.set('Nats-Batch-Commit', '1');
          ack = await this.jetStream.publish(appendSubject(subject), bytes, { headers: fields });
        }
      }
    } catch {
      return false;
    }
    return 'count' in ack && ack.count === length;
  }

  /** The newest event under a subject, which may hold wildcards, as the stream's leader has it. */
  async last<Event extends DomainEvent>(
    stream: StreamName,
    subject: string,
  ): Promise<Stored<Event> | undefined> {
    const message = await this.message(stream, { last_by_subj: subject });
    return message && readStored<Event>(message);
  }

  /** Asks the leader. A direct get would be quicker, but a stale follower may answer it. */
  message(stream: StreamName, query: MsgRequest): Promise<StoredMsg | undefined> {
    return this.call(async () => {
      await this.leases.require(stream);
      return this.manager.streams.getMessage(stream, query).catch(ignoring('noSuchMessage'));
    });
  }

  async stateOf(stream: StreamName): Promise<StreamState> {
    const { created, state, config } = await this.call(() => this.leases.renew(stream));
    return {
      created,
      lastSequence: state.messages > 0 ? state.last_seq : 0,
      messages: state.messages,
      bytes: state.bytes,
      maxBytes: config.max_bytes > 0 ? config.max_bytes : undefined,
    };
  }

  /** Fails as soon as the connection is lost, where the client would wait for its time-out. */
  async call<T>(work: () => Promise<T>): Promise<T> {
    if (!this.isConnected) throw brokerUnavailable('is out of reach');
    try {
      const result = await new Promise<T>((resolve, reject) => {
        void work()
          .then(resolve, reject)
          .finally(() => this.waiting.delete(reject));
        this.waiting.add(reject);
      });
      this.failingSince = undefined;
      return result;
    } catch (error) {
      const problem = asProblem(error);
      if (problem.code === 'broker_unavailable') this.leaveFailingNode();
      throw problem;
    }
  }

  async close(): Promise<void> {
    if (this.isConnected) await this.nats.flush().catch(() => undefined);
    this.isConnected = false;
    await this.nats.close();
  }

  /** Such a node still answers pings, so the client would stay with it until the partition heals. */
  private leaveFailingNode(): void {
    if (!this.isConnected || !this.nats.info?.cluster) return;
    this.failingSince ??= performance.now();
    if (performance.now() - this.failingSince < LEAVE_NODE_AFTER_MS) return;
    this.failingSince = undefined;
    this.logger.warn({ node: this.nats.info.server_name }, 'The node fails every call; leaving it');
    this.nats.reconnect().catch(() => undefined);
  }

  private async watchConnection(): Promise<void> {
    for await (const { type, data } of this.nats.status()) {
      if (type === Events.Disconnect) {
        this.isConnected = false;
        this.failingSince = undefined;
        this.leases.forget();
        for (const fail of this.waiting) fail(brokerUnavailable('is out of reach'));
        this.logger.warn('Lost the broker; reconnecting');
        this.emit('disconnect');
      } else if (type === Events.Reconnect) {
        this.isConnected = true;
        this.logger.log('Reconnected to the broker');
        this.emit('reconnect');
      } else if (type === Events.Error) {
        this.logger.error({ cause: data }, 'The broker reported an error');
      }
    }
  }
}

function headersFor(expected: Expectation | undefined): MsgHdrs {
  const fields = headers();
  fields.set('Content-Type', 'application/cloudevents+json');
  if (expected) {
    fields.set('Nats-Expected-Last-Subject-Sequence', `${expected.sequence}`);
    fields.set('Nats-Expected-Last-Subject-Sequence-Subject', expected.subject);
    fields.set(PREVIOUS_HEADER, `${expected.sequence}`);
  }
  return fields;
}
