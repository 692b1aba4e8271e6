import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Bus, follow } from '@countersign/bus';
import { LIMITS, STREAMS, type StreamName } from '@countersign/contracts';
import { countersign, eventually, type Replica } from '@countersign/testing';
import type { Remains, StoredEvent } from './history';
import { logOf, type System } from './system';

const PATIENCE_MS = 360_000;
const SOURCES = [STREAMS.requests, STREAMS.reviews, STREAMS.runs];

/** Resolves when every durable consumer has acknowledged all, and nothing new is written. */
export async function comeToRest(system: System) {
  const { streams, consumers } = system.manager;
  const ends = async () => {
    const states = await Promise.all(SOURCES.map((stream) => streams.info(stream)));
    return states.map(({ state }) => state.last_seq).join();
  };
  await eventually(async () => {
    const before = await ends();
    for (const stream of SOURCES) {
      for await (const info of consumers.list(stream)) {
        const left = info.num_pending + info.num_ack_pending;
        if (info.config.durable_name && left > 0) throw new Error(`${info.name} has ${left} left.`);
      }
    }
    return before === (await ends());
  }, PATIENCE_MS);
}

/** `checkpoint` is one from the midst of the faults, which the log must extend. */
export async function remainsOf(system: System, checkpoint: string): Promise<Remains> {
  const since = join(system.stack.dir, 'checkpoint.txt');
  writeFileSync(since, checkpoint);
  const each = <T>(service: string, read: (replica: Replica) => Promise<T>) =>
    Promise.all(
      system.replicasOf(service).map(async (replica, at) => ({
        replica: `${service}-${at + 1}`,
        ...(await read(replica)),
      })),
    );
  const bus = await Bus.open({ url: system.cluster.url, name: 'checker' });
  try {
    const [reviews, runs, audit, deadLetters, verifications, lists] = await Promise.all([
      eventsOf(bus, STREAMS.reviews),
      eventsOf(bus, STREAMS.runs),
      eventsOf(bus, STREAMS.audit),
      eventsOf(bus, STREAMS.deadLetters),
      each('audit', (replica) => verify(replica, since)),
      each('review-gate', list),
    ]);
    const strayLines = [...system.replicas.keys()]
      .flatMap((name) => readFileSync(logOf(name), 'utf8').split('\n'))
      .filter((line) => /^[^{]/.test(line));
    return { reviews, runs, audit, deadLetters, strayLines, verifications, lists };
  } finally {
    await bus.close();
  }
}

async function eventsOf(bus: Bus, stream: StreamName) {
  const { lastSequence } = await eventually(() => bus.stateOf(stream), PATIENCE_MS);
  const events: StoredEvent[] = [];
  if (lastSequence === 0) return events;
  const signal = AbortSignal.timeout(PATIENCE_MS);
  for await (const { type, data, sequence } of follow(bus, { stream, after: 0, signal })) {
    events.push({ type, data });
    if (sequence === lastSequence) return events;
  }
  throw new Error(`${stream} could not be read to its end.`);
}

function read(replica: Replica, path: string) {
  return eventually(async () => {
    const { status, body } = await replica.as('auditor').get(path);
    if (status !== 200) throw new Error(`${path} answers ${status}: ${body.detail}`);
    return body;
  }, PATIENCE_MS);
}

async function verify(replica: Replica, since: string) {
  const size = readFileSync(since, 'utf8').split('\n')[1];
  const input = await read(replica, `/v1/audit/export?since=${size}`);
  const flags = ['--key', await read(replica, '/v1/audit/key'), '--since', since];
  const { code, stdout, stderr } = await countersign(['audit', 'verify', '-', ...flags], { input })
    .exited;
  return { code, report: stdout + stderr };
}

async function list(replica: Replica) {
  const statuses: Record<string, string> = {};
  for (let from = ''; from !== null;) {
    const { items, next } = await read(replica, `/v1/reviews?limit=${LIMITS.pageSize}${from}`);
    for (const { id, status } of items) statuses[id] = status;
    from = next && `&cursor=${encodeURIComponent(next)}`;
  }
  return { statuses };
}
