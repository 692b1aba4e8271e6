import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, uniqueId } from './basics';
import type { Client } from './client';
import { ScriptedModel } from './scripted-model';
import { ScriptedTools } from './scripted-tools';
import { Stack, type StackOptions } from './stack';

export type Workers = Record<string, (payload: any, job: any) => unknown>;

export interface RunOptions {
  /** Served over HTTP for as long as the run lasts. */
  workers?: Workers;
  id?: string;
  namespace?: string;
  variables?: object;
  unattended?: boolean;
  headers?: Record<string, string>;
}

/** A run as a test sees it: its starter, its workers and its reviewer in one. */
export class TestRun {
  /** Every job that its workers were handed, in order. */
  readonly jobs: any[] = [];
  private readonly seen = new Set<string>();
  private readonly over = new AbortController();

  constructor(
    private readonly stack: Stack,
    readonly id: string,
    readonly namespace = 'default',
  ) {}

  /** Rejects with the problem if the run is refused. */
  static async start(stack: Stack, pipeline: object, options: RunOptions = {}) {
    const { workers, headers, id = uniqueId('run'), ...rest } = options;
    const request = { id, pipeline: { name: 'test', ...pipeline }, ...rest };
    const { status, body } = await stack.as('requester').post('/v1/runs', request, headers);
    if (status !== 201) throw Object.assign(new Error(body.detail), body);
    const run = new TestRun(stack, id, rest.namespace);
    if (workers) void run.serve(workers);
    return run;
  }

  get path() {
    return `/v1/runs/${this.namespace}/${this.id}`;
  }

  async view(query = '') {
    return (await this.stack.as('requester').get(this.path + query)).body;
  }

  /** Its tasks by name. */
  async tasks(): Promise<Record<string, any>> {
    return Object.fromEntries((await this.view()).tasks.map((task) => [task.name, task]));
  }

  async ended(timeoutMs?: number) {
    const view = await eventually(async () => {
      const latest = await this.view('?wait=5');
      return latest.endedAt !== undefined && latest;
    }, timeoutMs);
    this.stopServing();
    return view;
  }

  payloadsOf(worker: string) {
    return this.jobs.filter((job) => job.worker === worker).map(({ payload }) => payload);
  }

  /** The next review that waits, of this task or of any. */
  async review(task?: string) {
    const isNew = ({ name, waitingFor, reviews }) =>
      name === (task ?? name) && waitingFor === 'review' && !this.seen.has(reviews.at(-1));
    const view = await eventually(async () => {
      const latest = await this.view();
      return (latest.endedAt !== undefined || latest.tasks.some(isNew)) && latest;
    });
    if (view.endedAt) throw new Error(`No review came. The run ${view.status}: ${view.error}`);
    const id = view.tasks.find(isNew).reviews.at(-1);
    this.seen.add(id);
    return this.reviewNamed(id);
  }

  async reviewNamed(id: string) {
    const path = `/v1/reviews/${this.namespace}/${id}`;
    const decide = async (decision: object, reviewer = 'reviewer') => {
      const { status, body } = await this.stack.as(reviewer).post(`${path}/decision`, decision);
      if (status !== 200) throw Object.assign(new Error(body.detail), body);
      return body;
    };
    return {
      ...(await this.stack.as('auditor').get(path)).body,
      path,
      decide,
      approve: () => decide({ action: 'approve' }),
      reject: (reason?: string) => decide({ action: 'reject', reason }),
      edit: (content: unknown) => decide({ action: 'edit', content }),
      answer: (content: unknown) => decide({ action: 'answer', content }),
    };
  }

  /** What the gate holds for this run, whatever the run itself says. */
  async reviewsAtGate(): Promise<any[]> {
    const query = `namespace=${this.namespace}&run=${this.id}&order=oldest`;
    return (await this.stack.as('auditor').get(`/v1/reviews?${query}`)).body.items;
  }

  /** Serves the functions, each job as it comes, and outlasts a restart of the service. */
  async serve(workers: Workers, client: Client = this.stack.as('requester')) {
    const { signal } = this.over;
    const send = async (verb: string, body: object) => {
      const init = { method: 'POST', headers: { 'content-type': 'application/json' }, signal };
      while (!signal.aborted) {
        const reply = await client
          .fetch(`/v1/workers/${this.namespace}/${verb}`, { ...init, body: JSON.stringify(body) })
          .then((response) => (response.status < 500 ? response.json() : undefined))
          .catch(() => undefined);
        if (reply) return reply as any;
        await sleep(100);
      }
    };
    const work = async (job) => {
      const result = await (async () => workers[job.worker](job.payload, job))().then(
        (output) => ({ output }),
        ({ message, failure }) => ({ error: message, failure }),
      );
      await send('result', { ticket: job.ticket, ...result });
    };

    while (!signal.aborted) {
      const claim = { workers: Object.keys(workers), run: this.id, wait: 30, lease: 600 };
      const { job, detail } = (await send('claim', claim)) ?? {};
      if (detail) throw new Error(detail);
      if (!job) continue;
      this.jobs.push(job);
      void work(job);
    }
  }

  stopServing() {
    this.over.abort();
  }
}

interface Surroundings {
  model: ScriptedModel;
  tools: ScriptedTools;
}

/**
 * The gate and the orchestrator for the enclosing file. Unless `options` says otherwise there is a
 * model `default`, a tool `echo`, and a tool `publish` that requires approval.
 */
export function useRuns(options: (given: Surroundings) => StackOptions = () => ({})) {
  const runs: TestRun[] = [];
  const world = {
    stack: new Stack(),
    model: undefined as ScriptedModel,
    tools: undefined as ScriptedTools,
    async start(pipeline: object, runOptions?: RunOptions) {
      const run = await TestRun.start(world.stack, pipeline, runOptions);
      runs.push(run);
      return run;
    },
    /** Resolves once each of the orchestrator's consumers has acknowledged all that it was sent. */
    settled: () =>
      eventually(async () => {
        const { body } = await world.stack.as().get('/metrics');
        const lags = [...body.matchAll(/consumer="orchestrator-\w+"\} (\d+)/g)];
        return lags.length > 0 && lags.every(([, lag]) => lag === '0');
      }),
  };
  beforeAll(async () => {
    const model = (world.model = await ScriptedModel.start());
    const tools = (world.tools = await ScriptedTools.start());
    const { settings = {}, ...rest } = options(world);
    await world.stack.start({
      services: ['review-gate', 'orchestrator'],
      ...rest,
      settings: {
        ...settings,
        models: { default: model.settings(), ...settings.models },
        tools: {
          echo: { url: tools.url('echo') },
          publish: { url: tools.url('publish'), requiresApproval: true },
          ...settings.tools,
        },
      },
    });
  });
  afterEach(() => runs.splice(0).forEach((run) => run.stopServing()));
  afterAll(async () => {
    await world.stack.stop();
    await Promise.all([world.model.stop(), world.tools.stop()]);
  });
  return world;
}

/** A promise that the test resolves, to hold a worker, tool or model for as long as it needs. */
export function latch<T = void>() {
  let open!: (value: T) => void;
  const opened = new Promise<T>((resolve) => (open = resolve));
  return { open, opened };
}
