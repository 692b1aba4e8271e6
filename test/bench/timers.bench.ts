/** How long after it is due a subscriber hears of an escalation, a reminder or a deadline. */
import { setTimeout as sleep } from 'node:timers/promises';
import { subjects } from '@countersign/contracts';
import { eventually, Stack } from '@countersign/testing';
import { inFlight, median, percentile, rounded } from './measure';
import { CONTENT } from './systems/system';

/** Seconds from the opening, by the event that tells of it. Each falls due once in a review. */
const DUE = { escalated: 5, reminded: 10, decided: 15 };

const POLICY = {
  name: 'timed',
  match: 'true',
  reviewers: ['reviewer'],
  escalate: [{ after: `${DUE.escalated}s`, to: ['reviewer-2'] }],
  remindEvery: `${DUE.reminded}s`,
  timeout: `${DUE.decided}s`,
};

/** Opens reviews at this rate on two gates in turn, and leaves them to expire. */
async function measure(stack: Stack, perSecond: number, seconds: number) {
  const namespace = `rate-${perSecond}`;
  const reviews = perSecond * seconds;
  const heard: { id: string; event: string; at: number }[] = [];
  const nats = await stack.nats();
  for (const event of Object.keys(DUE)) {
    nats.subscribe(subjects.review(namespace, '*', event), {
      callback: (_, { subject }) =>
        heard.push({ id: subject.split('.')[3], event, at: Date.now() }),
    });
  }
  await nats.flush();

  const gates = stack.replicas.filter(({ services }) => services.includes('review-gate'));
  const openedAt = new Map<string, number>();
  const start = Date.now();
  await inFlight(reviews, async (n) => {
    await sleep(Math.max(0, start + (n * 1000) / perSecond - Date.now()));
    const request = { namespace, name: 'reply', prompt: 'Is this safe?', content: CONTENT };
    const { status, body } = await gates[n % 2].as('requester').post('/v1/reviews', request);
    if (status !== 201) throw new Error(`A review was not opened: ${body.detail}`);
    openedAt.set(body.id, Date.parse(body.openedAt));
  });
  const openedPerSecond = rounded((reviews * 1000) / (Date.now() - start));
  await eventually(
    () => heard.filter(({ event }) => event === 'decided').length >= reviews,
    120_000,
  );

  const lateness = heard.map(({ id, event, at }) => at - openedAt.get(id) - DUE[event] * 1000);
  return {
    openedPerSecond,
    due: reviews * Object.keys(DUE).length,
    fired: heard.length,
    leastMs: Math.min(...lateness),
    p50Ms: median(lateness),
    p99Ms: percentile(lateness, 0.99),
    mostMs: Math.max(...lateness),
  };
}

export async function run({ quick }: { quick: boolean }) {
  const seconds = quick ? 2 : 30;
  const stack = await new Stack().start({ apart: true, settings: { policies: [POLICY] } });
  try {
    await stack.serve(['review-gate']);
    const rows = [];
    for (const perSecond of [10, 100, 200]) rows.push(await measure(stack, perSecond, seconds));
    console.table(rows);
    return { timersLatestMs: Math.max(...rows.map(({ mostMs }) => mostMs)) };
  } finally {
    await stack.stop();
  }
}
