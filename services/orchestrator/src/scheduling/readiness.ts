import type { Plan, PlannedTask } from '@countersign/checks';
import { itemAt, stateOf, type RunState, type TaskState } from '../runs/state';
import { scopeFor } from '../tasks/attempt';
import { holds } from './conditions';

function isSettled({ status }: TaskState): boolean {
  return status === 'completed' || status === 'skipped';
}

/** The tasks whose turn has come, in file order. What follows a failed task never comes. */
export function* readyTasks(run: RunState): Generator<PlannedTask> {
  for (const task of run.plan.tasks) {
    const state = stateOf(run, task);
    const needsAreMet = () => task.needs.every((need) => isSettled(itemAt(run.tasks, need)));
    if (state.status === 'pending' && needsAreMet()) yield task;
    if (run.plan.process === 'sequential' && !isSettled(state)) return;
  }
}

/** Whether a ready task runs or is skipped, or why its condition cannot be evaluated. */
export function isChosen(run: RunState, task: PlannedTask): boolean | Error {
  const { needs, spec } = task;
  const isSkipped = (need: number) => itemAt(run.tasks, need).status === 'skipped';
  if (needs.length > 0 && needs.every(isSkipped)) return false;
  return spec.when === undefined || holds('when', spec.when, scopeFor(run, task));
}

/** The tasks that a loop runs again: those on the way from where it goes back to, to its own. */
export function loopBody(plan: Plan, to: PlannedTask, from: PlannedTask): PlannedTask[] {
  if (plan.process === 'sequential') return plan.tasks.slice(to.index, from.index + 1);
  const reach = (start: PlannedTask, edge: 'needs' | 'dependants') => {
    const reached = new Set([start.index]);
    // A set's iterator also visits what is added on the way.
    for (const index of reached)
      for (const next of itemAt(plan.tasks, index)[edge]) reached.add(next);
    return reached;
  };
  const [after, before] = [reach(to, 'dependants'), reach(from, 'needs')];
  return plan.tasks.filter(({ index }) => after.has(index) && before.has(index));
}

export function chosenTasks(run: RunState): PlannedTask[] {
  return [...readyTasks(run)].filter((task) => isChosen(run, task) === true);
}
