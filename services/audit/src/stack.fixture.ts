import { Bus, envelopeOf } from '@countersign/bus';
import { subjects } from '@countersign/contracts';
import { eventually, type Client, type Stack } from '@countersign/testing';
import { createParser } from 'eventsource-parser';
import pLimit from 'p-limit';
import { decided, type Closing } from './audit.fixture';

/** The stack's broker, as a service sees it. */
export function useBus(stack: Stack) {
  let bus: Bus;
  beforeAll(async () => (bus = await Bus.open({ url: stack.broker.url, name: 'test' })));
  afterAll(() => bus.close());
  return () => bus;
}

/** Stores closing events, in a stack that has no gate. */
export async function close(bus: Bus, ...closings: Closing[]) {
  // A few at a time, or the last would time out behind the others' synced writes.
  await pLimit(4).map(closings, (closing) => {
    const data = decided(closing);
    const origin = { service: 'review-gate', topic: 'review' };
    const subject = subjects.review(data.namespace, data.id, 'decided');
    return bus.append(subject, envelopeOf({ type: 'decided', data }, origin));
  });
}

export async function allEntries(client: Client, query = '') {
  const entries: any[] = [];
  for (let cursor = ''; cursor !== null;) {
    const { status, body } = await client.get(`/v1/audit/entries?limit=500&${query}${cursor}`);
    if (status !== 200) throw new Error(body.detail);
    entries.push(...body.items);
    cursor = body.next && `&cursor=${body.next}`;
  }
  return entries;
}

/** The entries that match, once there are this many at least. */
export const recorded = (client: Client, query: string, count: number) =>
  eventually(async () => {
    const entries = await allEntries(client, query);
    return entries.length >= count && entries;
  });

export async function metric(client: Client, name: string) {
  const { body } = await client.get('/metrics');
  return Number(new RegExp(`^${name} (\\S+)$`, 'm').exec(body)?.[1]);
}

/** An open event stream. It reads only while `take` is waiting. */
export async function watch(client: Client, query: string, headers = {}) {
  const response = await client.fetch(`/v1/audit/stream?${query}`, { headers });
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  const events: any[] = [];
  const parser = createParser({
    onEvent: ({ data, ...rest }) => events.push({ ...rest, data: JSON.parse(data) }),
  });
  let text = '';
  async function readUntil(isEnough: () => boolean) {
    while (!isEnough()) {
      const { value, done } = await reader.read();
      if (done) throw new Error('The stream ended.');
      text = text.slice(-1000) + value;
      parser.feed(value);
    }
  }
  return {
    async take(count: number) {
      await readUntil(() => events.length >= count);
      return events.splice(0, count);
    },
    async firstId() {
      await readUntil(() => /^id: .*\n/m.test(text));
      return /^id: (.*)/m.exec(text)![1];
    },
    close: () => reader.cancel(),
  };
}
