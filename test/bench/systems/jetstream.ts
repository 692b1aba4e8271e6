import { startBroker, type TestBroker } from '@countersign/testing';
import { connect, headers } from 'nats';
import { CONTENT, type System } from './system';

/** About the sizes of the product's `decided` event and audit entry. */
const DECIDED = Buffer.alloc(2000, 'd');
const ENTRY = Buffer.alloc(2000, 'e');

/** The floor: the same three synced compare-and-set writes, from a stock client and nothing else. */
export async function startJetStream(broker?: TestBroker, replicas = 1): Promise<System> {
  broker ??= await startBroker();
  const nats = await connect({ servers: broker.url.split(','), noAsyncTraces: true });
  const manager = await nats.jetstreamManager();
  for (const name of ['review', 'audit']) {
    const stored = `${name}.>`;
    await manager.streams.add({
      name,
      num_replicas: replicas,
      subjects: [`append.${stored}`],
      subject_transform: { src: `append.${stored}`, dest: stored },
      republish: { src: stored, dest: stored },
    });
  }

  const jetStream = nats.jetstream({ timeout: 60_000 });
  function append(topic: string, event: string, after: number, data: string | Buffer) {
    const fields = headers();
    fields.set('Nats-Expected-Last-Subject-Sequence', `${after}`);
    fields.set('Nats-Expected-Last-Subject-Sequence-Subject', `${topic}.*`);
    return jetStream.publish(`append.${topic}.${event}`, data, { headers: fields });
  }

  const waiters = new Map<string, (value?: unknown) => void>();
  nats.subscribe('review.*.decided', {
    callback(_, { subject }) {
      waiters.get(subject)();
      waiters.delete(subject);
    },
  });

  const entries: Promise<unknown>[] = [];
  return {
    async open(id) {
      const { seq } = await append(`review.${id}`, 'opened', 0, CONTENT);
      return {
        woken: new Promise((wake) => waiters.set(`review.${id}.decided`, wake)),
        async decide() {
          await append(`review.${id}`, 'decided', seq, DECIDED);
          entries.push(append(`audit.${id}`, 'approved', 0, ENTRY));
        },
      };
    },
    settled: () => Promise.all(entries.splice(0)),
    async stop() {
      await nats.close();
      await broker.stop();
    },
  };
}
