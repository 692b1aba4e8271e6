/** What a team is made of. Each field that is not a function means what it means in a file. */
import type {
  AgentFunction,
  Ask,
  Check,
  Feedback,
  Loop,
  PipelineAgent,
  PipelineTask,
  TaskInfo,
} from '@countersign/contracts';
import type { Preflight } from './review';
import type { Call } from './workers';

type Awaitable<T> = T | PromiseLike<T>;

/** Declared as a method, so that a task with any output fits a list of tasks. */
type Callback<Arguments extends unknown[], Result> = {
  call(...args: Arguments): Awaitable<Result>;
}['call'];

/** A function of yours, or a check as a file has it: `{ check: CEL }` or `{ tool: NAME }`. */
export type Hook<Arguments extends unknown[], Result> = Callback<Arguments, Result> | Check;

/** Why a task is executed again, with the output that was refused. */
export interface TaskFeedback<Output = unknown> extends Omit<Feedback, 'output'> {
  output?: Output;
}

export interface TaskJob<Input = unknown> extends Call {
  /** Its name, description and expected output, with variables filled in. */
  task: TaskInfo;
  /** Which execution this is, from 1. */
  attempt: number;
  maxAttempts: number;
  /** The task's `input`, with references resolved. */
  input: Input;
  /** The released outputs that the task reads, by task name. */
  context: Record<string, unknown>;
  variables: Record<string, unknown>;
  feedback?: TaskFeedback;
  /** One output of `context`, with its type. Throws if that task is not among them. */
  outputOf: <Output>(task: Task<Output>) => Output;
}

export interface CheckJob extends Call {
  task: TaskInfo;
  attempt: number;
  /** The output if it is a string, otherwise its JSON. */
  text: string;
}

/** Only `true` and `{ ok: true }` pass. */
export type CheckResult = boolean | { ok: boolean; reason?: string };

export type Guardrail<Output = unknown> = Hook<[output: Output, job: CheckJob], CheckResult>;
export type BeforeReview<Output = unknown> = Hook<[output: Output, job: CheckJob], Preflight>;

export interface TeamHooks {
  onTaskStart?: Hook<[task: TaskInfo, taskId: string, call: Call], unknown>;
  /** Returning `{ replace: VALUE }` changes what later tasks read. Anything else is ignored. */
  onTaskComplete?: Hook<[task: TaskInfo, output: unknown, call: Call], unknown>;
  completionChecker?: Hook<[task: TaskInfo, output: unknown, call: Call], CheckResult>;
  beforeReview?: BeforeReview;
}

/** A function that an agent's model may call. */
export interface AgentTool<Input = unknown> extends Omit<AgentFunction, 'worker' | 'parameters'> {
  /** A JSON Schema that the arguments, and any edit of them, must meet. */
  parameters?: object;
  run: Callback<[input: Input, call: Call], unknown>;
}

export interface ModelAgentOptions<Output> extends Omit<
  PipelineAgent,
  'guardrails' | 'tools' | 'functions'
> {
  name: string;
  /** Names of tools from the settings, and functions of yours. */
  tools?: (string | AgentTool)[];
  guardrails?: Guardrail<NoInfer<Output>>[];
  run?: undefined;
}

export interface FunctionAgentOptions<Output> {
  name: string;
  /** Does the agent's tasks in your own process, with any library or with no model at all. */
  run: Callback<[job: TaskJob], Output>;
  guardrails?: Guardrail<NoInfer<Output>>[];
}

/** Does tasks: with a model from the settings, or as a function of yours. */
export class Agent<Output = unknown> {
  constructor(readonly options: ModelAgentOptions<Output> | FunctionAgentOptions<Output>) {}
}

/** A task, or its name. */
export type TaskName = Task | string;

type PlainFields = Pick<
  PipelineTask,
  | 'name'
  | 'tool'
  | 'worker'
  | 'description'
  | 'expectedOutput'
  | 'when'
  | 'maxAttempts'
  | 'humanInput'
  | 'humanReviewPrompt'
  | 'review'
  | 'requiresApproval'
  | 'failOnCallbackError'
>;

/** A task has exactly one of `run`, `agent`, `tool`, `worker` and `ask`. */
export interface TaskOptions<Output> extends PlainFields {
  run?: Callback<[job: TaskJob], Output>;
  agent?: Agent<Output> | Agent;
  ask?: Omit<Ask, 'schema' | 'fallback'> & { schema?: object; fallback?: NoInfer<Output> };
  input?: unknown;
  variables?: Record<string, unknown>;
  context?: TaskName[];
  dependsOn?: TaskName[];
  loop?: Omit<Loop, 'to'> & { to: TaskName };
  /** What holds a model's output, and a reviewer's edit, to `Output`. */
  outputSchema?: object;
  guardrails?: Guardrail<NoInfer<Output>>[];
  beforeReview?: BeforeReview<NoInfer<Output>>;
  onComplete?: Hook<
    [output: NoInfer<Output>, info: Call & { taskId: string; taskName: string }],
    unknown
  >;
}

/** One step of a team's work. It holds no state, so teams and runs may share it. */
export class Task<Output = unknown> {
  constructor(readonly options: TaskOptions<Output>) {}
}
