/** Names, dependencies and loops: can the tasks be put in an order? */
import type { Fault } from '@countersign/contracts';
import type { Plan, PlannedTask } from './plan';
import { quoted, unknownName } from './rule';

const LONGEST_CYCLE_SHOWN = 12;

export function* orderFaults(plan: Plan): Generator<Fault> {
  if (plan.tasks.length === 0) yield { path: ['tasks'], message: 'must hold at least one task' };
  const inCycles = new Set<PlannedTask>();
  for (const cycle of cyclesOf(plan)) {
    cycle.forEach((task) => inCycles.add(task));
    yield cycleFault(cycle);
  }
  for (const task of plan.tasks) {
    const namesake = plan.byName.get(task.name);
    if (namesake && namesake !== task) {
      const message = `is ${quoted(task.name)}, like that of tasks[${namesake.index}]; give each task its own`;
      yield { path: ['tasks', task.index, 'name'], message };
    }
    if (plan.process === 'sequential' && !inCycles.has(task)) yield* forwardFaults(plan, task);
    yield* loopFaults(plan, task);
  }
}

function needsOf(plan: Plan, task: PlannedTask): PlannedTask[] {
  return task.needs.flatMap((index) => plan.tasks[index] ?? []);
}

/** In each cycle, every task waits for the next, and the last for the first. */
function* cyclesOf(plan: Plan): Generator<PlannedTask[]> {
  const done = new Set<PlannedTask>();
  const trail = new Set<PlannedTask>();
  function* visit(task: PlannedTask): Generator<PlannedTask[]> {
    trail.add(task);
    for (const need of needsOf(plan, task)) {
      if (trail.has(need)) yield [...trail].slice([...trail].indexOf(need));
      else if (!done.has(need)) yield* visit(need);
    }
    trail.delete(task);
    done.add(task);
  }
  for (const task of plan.tasks) if (!done.has(task)) yield* visit(task);
}

function cycleFault(cycle: PlannedTask[]): Fault {
  const [first, second = first] = cycle as [PlannedTask, ...PlannedTask[]];
  const names = [...cycle, first].map(({ name }) => quoted(name));
  if (names.length > LONGEST_CYCLE_SHOWN) names.splice(LONGEST_CYCLE_SHOWN - 2, cycle.length, '…');
  const [start, ...rest] = names;
  return {
    path: ['tasks', first.index, ...(first.namedAt.get(second.index) ?? [])],
    message: `makes a cycle: ${start} waits for ${rest.join(', which waits for ')}; remove one of these dependencies, and use "loop" to repeat work`,
  };
}

function* forwardFaults(plan: Plan, task: PlannedTask): Generator<Fault> {
  for (const need of needsOf(plan, task)) {
    if (need.index < task.index) continue;
    yield {
      path: ['tasks', task.index, ...(task.namedAt.get(need.index) ?? [])],
      message: `waits for ${quoted(need.name)}, which a sequential run reaches later; move that task up, or set "process: workflow"`,
    };
  }
}

function* loopFaults(plan: Plan, task: PlannedTask): Generator<Fault> {
  if (!task.spec.loop) return;
  const path = ['tasks', task.index, 'loop', 'to'];
  const target = plan.byName.get(task.spec.loop.to);
  if (!target) {
    yield unknownName(path, task.spec.loop.to, 'a task', plan.byName.keys());
  } else if (plan.process === 'sequential') {
    if (target.index <= task.index) return;
    const message = `names ${quoted(target.name)}, which comes later; a loop goes back, and "when" skips ahead`;
    yield { path, message };
  } else if (!follows(plan, task, target)) {
    const message = `names ${quoted(target.name)}, which this task does not follow; add it to "context" or "dependsOn"`;
    yield { path, message };
  }
}

function follows(plan: Plan, task: PlannedTask, target: PlannedTask): boolean {
  // A set's iterator also visits what is added on the way.
  const reached = new Set([task.index]);
  for (const index of reached) {
    if (index === target.index) return true;
    plan.tasks[index]?.needs.forEach((need) => reached.add(need));
  }
  return false;
}
