import {
  PIPELINE_DEFAULTS,
  TASK_KINDS,
  type Path,
  type Pipeline,
  type PipelineTask,
  type Process,
  type TaskKind,
} from '@countersign/contracts';
import type { Reference } from '../references';
import { usesOf } from './references';

export interface PlannedTask {
  /** Its place in the file, from 0. Other tasks are named by theirs. */
  readonly index: number;
  readonly name: string;
  readonly kind: TaskKind;
  /** As it was written. */
  readonly spec: PipelineTask;
  /**
   * What it depends on by `context`, `dependsOn` or a reference. The order of a sequential
   * pipeline is left out, which keeps a plan linear in size.
   */
  readonly needs: number[];
  readonly dependants: number[];
  /** The outputs that it is handed. */
  readonly reads: number[] | 'earlier';
  /** The tasks whose results its `input`, `when` and `loop.while` refer to. */
  readonly mentions: number[];
  /** For each of `needs`, the first field of this task that names it. */
  readonly namedAt: Map<number, Path>;
}

/** A pipeline with its names settled and its dependencies worked out. */
export interface Plan {
  readonly pipeline: Pipeline;
  readonly process: Process;
  readonly tasks: PlannedTask[];
  readonly byName: Map<string, PlannedTask>;
  /** The questions that keep their answer under each `memoryKey`, in file order. */
  readonly byMemoryKey: Map<string, PlannedTask[]>;
}

/** A name that leads nowhere is left out here; `checkPipeline` reports it. */
export function planPipeline(pipeline: Pipeline): Plan {
  const process = pipeline.process ?? PIPELINE_DEFAULTS.process;
  const tasks = pipeline.tasks.map((spec, index): PlannedTask => ({
    index,
    name: spec.name ?? `task-${index + 1}`,
    kind: TASK_KINDS.find((kind) => spec[kind] !== undefined) ?? 'agent',
    spec,
    needs: [],
    dependants: [],
    reads: process === 'sequential' && !spec.context ? 'earlier' : [],
    mentions: [],
    namedAt: new Map(),
  }));
  const plan: Plan = { pipeline, process, tasks, byName: new Map(), byMemoryKey: new Map() };
  for (const task of tasks) {
    if (!plan.byName.has(task.name)) plan.byName.set(task.name, task);
    const key = task.spec.ask?.memoryKey;
    if (key !== undefined) plan.byMemoryKey.set(key, [...(plan.byMemoryKey.get(key) ?? []), task]);
  }
  for (const task of tasks) link(plan, task);
  return plan;
}

function link(plan: Plan, task: PlannedTask): void {
  const reads = new Set<number>();
  const mentions = new Set<number>();
  for (const { site, path, reference } of usesOf(task.spec)) {
    // A loop's condition is evaluated once its own task has completed, so it sees that too.
    const seen = site === 'while' ? task.index + 1 : task.index;
    for (const target of targetsOf(plan, reference, seen)) {
      if (site === 'context') reads.add(target.index);
      else if (site !== 'dependsOn') mentions.add(target.index);
      if (task.namedAt.has(target.index) || (site === 'while' && target === task)) continue;
      task.namedAt.set(target.index, path);
      task.needs.push(target.index);
      target.dependants.push(task.index);
    }
  }
  if (task.reads !== 'earlier') task.reads.push(...reads);
  task.mentions.push(...[...mentions].sort((a, b) => a - b));
}

/** A reference that names no one task, such as `size(history)`, means the first `seen` tasks. */
function targetsOf(plan: Plan, [root, first, second]: Reference, seen: number): PlannedTask[] {
  if (root === 'tasks' || root === 'history') {
    if (first === undefined) return plan.tasks.slice(0, seen);
    const task = root === 'tasks' ? plan.byName.get(String(first)) : plan.tasks[Number(first)];
    return task ? [task] : [];
  }
  if (root !== 'memory' || (first ?? 'human_input') !== 'human_input') return [];
  if (second === undefined) {
    return plan.tasks.slice(0, seen).filter(({ spec }) => spec.ask?.memoryKey !== undefined);
  }
  // Questions may share a key. A later one then overwrites the answer, and is not waited for.
  const questions = plan.byMemoryKey.get(String(second)) ?? [];
  const earlier = questions.filter(({ index }) => index < seen);
  return earlier.length > 0 ? earlier : questions;
}
