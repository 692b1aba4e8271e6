import { createHash } from 'node:crypto';
import type { Check, Pipeline, TaskInfo } from '@countersign/contracts';
import { CountersignError } from '../http';
import type {
  Agent,
  CheckJob,
  Guardrail,
  Hook,
  Task,
  TaskJob,
  TaskName,
  TaskOptions,
  TeamHooks,
} from './members';
import type { Worker, WorkerJob } from './workers';

/** The longest name of a worker. */
const NAME_LENGTH = 128;

export interface TeamDefinition extends Pick<
  Pipeline,
  'name' | 'process' | 'reviewPolicy' | 'hookTimeout'
> {
  tasks: Task[];
  variables?: Record<string, unknown>;
  /** Under `hierarchical`, the agent that picks the next task. */
  manager?: Agent;
  hooks?: TeamHooks;
}

/**
 * A team as the document that a file would give, with each function replaced by a worker's name.
 * Names depend on the team alone, so a program that restarts serves the same ones. Fields that are
 * not known here pass through, for the orchestrator to refuse with a suggestion.
 */
export class TeamDocument {
  readonly pipeline: Pipeline;
  readonly workers: Record<string, Worker> = {};
  readonly #team: string;
  readonly #names = new Map<Task, string>();
  readonly #agents = new Map<string, { agent: Agent; fields?: object }>();

  constructor({ tasks, manager, hooks, ...fields }: TeamDefinition) {
    this.#team = fields.name;
    for (const [index, task] of tasks.entries()) {
      if (!task?.options) throw invalid(`tasks[${index}] is not a Task; write new Task({ … })`);
      if (this.#names.has(task)) throw invalid(`tasks[${index}] is in the team twice`);
      this.#names.set(task, task.options.name ?? `task-${index + 1}`);
    }
    if (manager?.options.run) throw invalid('The manager must be an agent with a model');
    const pipeline = {
      ...fields,
      manager: manager && this.#agent(manager),
      hooks: hooks && this.#hooks(hooks),
      tasks: tasks.map((task) => this.#task(task.options, this.nameOf(task))),
    };
    const agents = [...this.#agents].flatMap(([name, { fields }]) =>
      fields ? [[name, fields]] : [],
    );
    const named = agents.length > 0 ? { agents: Object.fromEntries(agents) as object } : {};
    this.pipeline = { ...pipeline, ...named } as Pipeline;
  }

  nameOf(task: TaskName): string {
    const name = typeof task === 'string' ? task : this.#names.get(task);
    if (name !== undefined) return name;
    const { name: given = 'A task' } = (task as Task).options;
    throw invalid(`${given} is referred to, but is not among the team's tasks`);
  }

  #task({ run, agent, ...options }: TaskOptions<unknown>, name: string): object {
    const { context, dependsOn, loop, guardrails, beforeReview, onComplete } = options;
    if ([run, agent, options.worker].filter(Boolean).length > 1) {
      throw invalid(`${name} may have only one of run, agent and worker`);
    }
    const at = ['tasks', name];
    const agentName = agent && this.#agent(agent);
    // An agent that is a function makes a worker's task, which takes over its guardrails.
    const ofAgent = agent?.options.run && agent.options;
    const execute = run ?? ofAgent?.run;
    const checks = [...(ofAgent?.guardrails ?? []), ...(guardrails ?? [])];
    return {
      ...options,
      name,
      ...(execute
        ? { worker: this.#serve(at, (job) => execute(this.#taskJob(job, agentName))) }
        : { agent: agentName }),
      context: context?.map((task) => this.nameOf(task)),
      dependsOn: dependsOn?.map((task) => this.nameOf(task)),
      loop: loop && { ...loop, to: this.nameOf(loop.to) },
      guardrails: this.#guardrails(at, checks),
      beforeReview: this.#hook([...at, 'beforeReview'], beforeReview, outputFirst),
      onComplete: this.#hook([...at, 'onComplete'], onComplete, outputAndNames, nothing),
    };
  }

  #taskJob(job: WorkerJob, agent: string | undefined): TaskJob {
    const { context = {}, variables = {}, maxAttempts = 1, input } = job;
    const outputOf = <Output>(task: Task<Output>): Output => {
      const name = this.nameOf(task);
      if (Object.hasOwn(context, name)) return context[name] as Output;
      throw new Error(`${name} was skipped, or is not in the context of ${job.task.name}.`);
    };
    const task = { ...job.task, agent };
    return { ...job, task, context, variables, maxAttempts, input, outputOf };
  }

  #agent(agent: Agent): string {
    const { name } = agent.options ?? {};
    if (!name) throw invalid('An agent is made with new Agent({ name, … })');
    const known = this.#agents.get(name);
    if (known && known.agent !== agent) throw invalid(`Two agents are named ${name}`);
    if (!known) this.#agents.set(name, { agent, fields: this.#agentFields(agent) });
    return name;
  }

  #agentFields({ options }: Agent): object | undefined {
    if (options.run) {
      const [unused] = Object.keys(options).filter((key) => !/^(name|run|guardrails)$/.test(key));
      if (!unused) return undefined;
      throw invalid(
        `${options.name} is a function, which takes only name, run and guardrails: ${unused} would be ignored`,
      );
    }
    const { name, tools = [], guardrails = [], ...fields } = options;
    const at = ['agents', name];
    const names = tools.filter((tool) => typeof tool === 'string');
    const functions = tools
      .filter((tool) => typeof tool !== 'string')
      .map(({ run, ...tool }) => ({
        ...tool,
        worker: this.#serve([...at, 'tools', tool.name], (job) => run(job.input, job)),
      }));
    return {
      ...fields,
      tools: unlessEmpty(names),
      functions: unlessEmpty(functions),
      guardrails: this.#guardrails(at, guardrails),
    };
  }

  #hooks(hooks: TeamHooks): object {
    const { onTaskStart, onTaskComplete, completionChecker, beforeReview, ...others } = hooks;
    const [unknown] = Object.keys(others);
    if (unknown) {
      throw invalid(
        `hooks.${unknown} is none of onTaskStart, onTaskComplete, completionChecker and beforeReview`,
      );
    }
    return {
      onTaskStart: this.#hook(['onTaskStart'], onTaskStart, taskAndId, nothing),
      onTaskComplete: this.#hook(['onTaskComplete'], onTaskComplete, taskFirst, replacementIn),
      completionChecker: this.#hook(['completionChecker'], completionChecker, taskFirst),
      beforeReview: this.#hook(['beforeReview'], beforeReview, outputFirst),
    };
  }

  #guardrails(at: string[], guardrails: Guardrail[]): unknown[] | undefined {
    return unlessEmpty(
      guardrails.map((check, index) =>
        this.#hook([...at, 'guardrails', `${index}`], check, outputFirst),
      ),
    );
  }

  #hook<Arguments extends unknown[]>(
    at: string[],
    hook: Hook<Arguments, unknown> | undefined,
    argumentsOf: (job: WorkerJob) => NoInfer<Arguments>,
    answerOf = (returned: unknown) => returned,
  ): Check | undefined {
    if (typeof hook !== 'function') return hook;
    return { worker: this.#serve(at, async (job) => answerOf(await hook(...argumentsOf(job)))) };
  }

  /** The team's name comes first, so that no worker of a pipeline file is taken for one of these. */
  #serve(at: string[], worker: Worker): string {
    const whole = [this.#team, ...at].map((part) => `${part}`.replaceAll('/', '//')).join('/');
    const digest = createHash('sha256').update(whole).digest('hex').slice(0, 16);
    const start = whole.slice(0, NAME_LENGTH - digest.length).toWellFormed();
    const name = whole.length > NAME_LENGTH ? start + digest : whole;
    this.workers[name] = worker;
    return name;
  }
}

function outputFirst(job: WorkerJob): [unknown, CheckJob] {
  return [job.output, { ...job, text: job.text ?? '' }];
}

function taskFirst(job: WorkerJob): [TaskInfo, unknown, WorkerJob] {
  return [job.task, job.output, job];
}

function taskAndId(job: WorkerJob): [TaskInfo, string, WorkerJob] {
  return [job.task, job.task.id, job];
}

function outputAndNames(
  job: WorkerJob,
): [unknown, WorkerJob & { taskId: string; taskName: string }] {
  return [job.output, { ...job, taskId: job.task.id, taskName: job.task.name }];
}

/** What a hook happens to return, such as the `Map` of `map.set`, need not be JSON. */
function nothing(): null {
  return null;
}

function replacementIn(returned: unknown): unknown {
  const replace = (returned as { replace?: unknown } | undefined)?.replace;
  // Every string has a method of that name.
  return typeof returned === 'object' && replace !== undefined ? { replace } : null;
}

function unlessEmpty<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}

function invalid(message: string): CountersignError {
  return new CountersignError('invalid', `${message}.`);
}
