import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { subjects } from '@countersign/contracts';
import { digestOf } from '@countersign/proofs';
import { ownerOf } from '../support/ingress';
import { Caller, sightingOf, type Request } from './caller';
import type { Dice } from './dice';
import type { History } from './history';
import { REVIEWERS, type System } from './system';

const WAIT_SECONDS = 3;
const DEADLINE_MS = 1000;
/** Above 256 KiB, content goes through the object store. */
const LARGE = 'x'.repeat(300_000);

/** A person signs off the draft, and then a tool and a worker read it. */
const PIPELINE = {
  name: 'trial',
  tasks: [
    { name: 'draft', worker: 'draft', humanInput: true, maxAttempts: 3 },
    {
      name: 'publish',
      tool: 'publish',
      input: { run: '$variables.run', draft: '$tasks.draft.output' },
    },
    { name: 'file', worker: 'file', input: { draft: '$tasks.draft.output' } },
  ],
};

const reviewPath = (id: string) => `/v1/reviews/default/${id}`;

/** Requesters, reviewers, workers, a tool and a webhook. They write down all that happens to them. */
export class Clients {
  readonly history: History = { calls: [], executions: [], deliveries: [], notices: [] };
  readonly caller: Caller;

  constructor(
    private readonly system: System,
    private readonly signal: AbortSignal,
  ) {
    const { calls, executions, deliveries, notices } = this.history;
    this.caller = new Caller(system, calls, signal);
    system.webhook.answer = ({ event }) => void deliveries.push(sightingOf(event.data));
    system.nats.subscribe(subjects.review('*', '*', 'decided'), {
      callback: (_, message) => notices.push(sightingOf(message.json<any>().data)),
    });
    system.tools.on('run', ({ body, headers, at }) => {
      const job = `${headers['idempotency-key']}`;
      executions.push({
        run: body.run,
        task: 'publish',
        job,
        at,
        input: digestOf(body.draft ?? null),
      });
      return { json: 'published' };
    });
  }

  /** Two or three race to close it, while its requester waits. */
  async contestedReview(id: string, dice: Dice) {
    const quorum = dice.oneIn(10) ? 2 : 1;
    const content = `Reply ${id}. ${dice.oneIn(500) ? LARGE : ''}`;
    await this.open({ id, content, quorum });
    const racers = dice.shuffled(REVIEWERS).slice(0, dice.oneIn(5) ? 3 : 2);
    const actions = quorum > 1 ? ['approve', 'approve', 'reject'] : ['approve', 'edit', 'reject'];
    await Promise.all([
      ...racers.map((reviewer) => this.decide(id, reviewer, dice.pick(actions))),
      dice.oneIn(20) && this.cancel(id),
      this.awaitOutcome(id),
    ]);
  }

  /** An approval arrives just before or after the deadline, or nobody comes. */
  async reviewWithDeadline(id: string, dice: Dice) {
    const { body } = await this.open({ id, content: id, timeout: DEADLINE_MS / 1000 });
    const outcome = this.awaitOutcome(id);
    const approve = async () => {
      await sleep(Math.max(0, Date.parse(body.deadline) - Date.now() - dice.between(-20, 200)));
      await this.decide(id, dice.pick(REVIEWERS), 'approve');
    };
    await Promise.all([outcome, dice.oneIn(3) || approve()]);
  }

  /** It is requested over NATS, where an acknowledgement means queued. */
  async queuedReview(id: string, dice: Dice) {
    const sent = JSON.stringify({ id, name: 'trial', content: id });
    const jetStream = this.system.nats.jetstream({ timeout: 2000 });
    for (let status; status !== 200; await this.rest()) {
      const began = Date.now();
      status = await jetStream.publish(subjects.request('default', 'requester'), sent).then(
        () => 200,
        () => 'lost',
      );
      const about = { id, as: 'requester', digest: digestOf(id) };
      this.history.calls.push({ verb: 'queue', ...about, began, ended: Date.now(), status });
    }
    while ((await this.read(id)).status === 404) await this.rest(1000);
    await this.decide(id, dice.pick(REVIEWERS), dice.pick(['approve', 'reject']));
  }

  /** Reviewers find each of its drafts in the gate's list, and race over it. */
  async run(id: string, dice: Dice) {
    await this.caller.insist(runRequest(id, { pipeline: PIPELINE, variables: { run: id } }));
    const follow = { verb: 'follow', id, as: 'requester', waitMs: 1000 } as const;
    const path = `/v1/reviews?status=pending&run=${id}`;
    for (;;) {
      const run = await this.caller.insist({ ...follow, path: `/v1/runs/default/${id}?wait=1` });
      if (run.body.endedAt) return;
      const { body } = await this.caller.insist({ verb: 'list', as: REVIEWERS[0], path });
      for (const review of body.items) {
        const actions = dice.shuffled(['approve', 'edit', 'reject', 'reject']);
        await Promise.all([0, 1].map((at) => this.decide(review.id, REVIEWERS[at], actions[at])));
      }
    }
  }

  /** Does one job, if there is one. Each draft is unique, so a reader's can be traced to a review. */
  async work() {
    const [as, path] = ['requester', '/v1/workers/default'];
    const claim = { workers: ['draft', 'file'], wait: 1, lease: 10 };
    const { body, began, ended } = await this.caller.insist({
      verb: 'claim',
      as,
      path: `${path}/claim`,
      body: claim,
      waitMs: 1000,
    });
    if (!body.job) return;
    const { run, worker: task, idempotencyKey: job, ticket, payload } = body.job;
    const input = task === 'file' ? digestOf(payload.input.draft ?? null) : undefined;
    this.history.executions.push({ run, task, job, at: ended, askedAt: began, input });
    const result = { ticket, output: `${task} ${randomUUID()}` };
    await this.caller.insist({ verb: 'result', id: job, as, path: `${path}/result`, body: result });
  }

  async checkpoint(): Promise<string> {
    const path = '/v1/audit/checkpoint';
    return (await this.caller.insist({ verb: 'checkpoint', as: 'auditor', path })).body;
  }

  /** Calls each service's first replica once. What may get through later closes by itself. */
  async probe(outage: string, { reads }: { reads: boolean }) {
    const id = `probe-${randomUUID()}`;
    const question = { name: 'trial', tasks: [{ ask: { prompt: 'Anybody?', timeout: 1 } }] };
    const writes = [
      reviewRequest({ id, content: id, timeout: 1 }),
      runRequest(id, { pipeline: question }),
    ];
    const paths = [
      reviewPath(id),
      '/v1/reviews',
      '/v1/runs',
      '/v1/audit/entries',
      '/v1/audit/checkpoint',
      '/v1/deliveries',
    ];
    const readings = paths.map((path): Request => ({
      verb: 'read',
      id: path,
      as: 'auditor',
      path,
    }));
    await Promise.all(
      [...writes, ...(reads ? readings : [])].map((sent) =>
        this.caller.once(this.system.replicasOf(ownerOf(sent.path))[0], sent, outage),
      ),
    );
  }

  private open(review: Parameters<typeof reviewRequest>[0]) {
    return this.caller.insist(reviewRequest(review));
  }

  private async decide(id: string, as: string, action: string) {
    const content = action === 'edit' ? `${id}, as ${as} would put it` : undefined;
    const [path, digest] = [`${reviewPath(id)}/decision`, content && digestOf(content)];
    const sent = { verb: 'decide', id, as, action, digest, path } as const;
    // A 404 here is a breach, which the checker reports. Going on lets the trial come to its end.
    while ((await this.caller.insist({ ...sent, body: { action, content } })).status === 404) {
      await this.rest();
    }
  }

  private cancel(id: string) {
    const path = `${reviewPath(id)}/cancel`;
    return this.caller.insist({ verb: 'cancel', id, as: 'requester', path, body: {} });
  }

  private read(id: string, seconds = 0) {
    const path = `${reviewPath(id)}?wait=${seconds}`;
    return this.caller.insist({ verb: 'read', id, as: 'requester', path, waitMs: seconds * 1000 });
  }

  private async awaitOutcome(id: string) {
    while (!(await this.read(id, WAIT_SECONDS)).body.decision) await this.rest();
  }

  private rest(ms = 200) {
    return sleep(ms, undefined, { signal: this.signal });
  }
}

function reviewRequest(review: {
  id: string;
  content: string;
  quorum?: number;
  timeout?: number;
}): Request {
  const { id, content } = review;
  const body = { name: 'trial', ...review };
  return {
    verb: 'open',
    id,
    as: 'requester',
    digest: digestOf(content),
    path: '/v1/reviews',
    body,
  };
}

function runRequest(id: string, run: object): Request {
  return { verb: 'start', id, as: 'requester', path: '/v1/runs', body: { id, ...run } };
}
