import type { PlannedTask } from '@countersign/checks';
import { stateOf, taskNamed, type Change, type RunState } from '../runs/state';
import { waitsForReviewers } from '../runs/view';
import { Attempt, stepId } from '../tasks/attempt';
import type { Executors } from '../tasks/flow';
import { NOBODY_THERE } from '../tasks/reviews';
import { managerChoice } from './manager';
import { isChosen, loopBody, readyTasks } from './readiness';
import { isHeldForFirst, isSelected } from './review-policy';
import { failure, offer, taskChange } from './task-change';

/** The next thing that a run can do by itself, or nothing when it must wait or has ended. */
export function next(run: RunState, executors: Executors): Change | undefined {
  if (run.end) return undefined;
  return continueTask(run, executors) ?? beginTask(run) ?? endRun(run);
}

function continueTask(run: RunState, executors: Executors): Change | undefined {
  for (const task of run.plan.tasks) {
    const state = stateOf(run, task);
    const { status, awaiting } = state;
    if (run.unattended && waitsForReviewers(state))
      return failure(task.name, NOBODY_THERE, 'failed');
    if (status === 'active' && !awaiting) return taskChange(new Attempt(run, task, executors));
    const looped = status === 'looping' && sendBack(run, task);
    if (looped) return looped;
  }
  return undefined;
}

/** Where loops overlap, another may have set part of this one running: that part ends first. */
function sendBack(run: RunState, from: PlannedTask): Change | undefined {
  const to = from.spec.loop?.to ?? from.name;
  const body = loopBody(run.plan, taskNamed(run, to), from);
  if (body.some((task) => stateOf(run, task).status === 'active')) return undefined;
  const tasks = body.filter((task) => stateOf(run, task).status !== 'failed');
  return { type: 'looped', data: { task: from.name, to, tasks: tasks.map((task) => task.name) } };
}

function beginTask(run: RunState): Change | undefined {
  if (run.manager.awaiting || isHeldForFirst(run)) return undefined;
  const ready: PlannedTask[] = [];
  for (const task of readyTasks(run)) {
    const chosen = isChosen(run, task);
    if (chosen instanceof Error) {
      return failure(task.name, `its condition ${chosen.message}`, 'failed');
    }
    if (!chosen) return { type: 'task_skipped', data: { task: task.name } };
    if (run.plan.process !== 'hierarchical') return start(run, task);
    ready.push(task);
  }
  return askManager(run, ready);
}

function start(run: RunState, task: PlannedTask): Change {
  const round = stateOf(run, task).round + 1;
  return {
    type: 'task_started',
    data: { task: task.name, round, selected: isSelected(run, task) },
  };
}

/** One task works at a time, but one that waits for reviewers holds up only its dependants. */
function askManager(run: RunState, ready: PlannedTask[]): Change | undefined {
  const [only, second] = ready;
  const isBusy = () =>
    run.tasks.some((task) => task.status === 'active' && !waitsForReviewers(task));
  if (!only || isBusy()) return undefined;
  if (!second) return start(run, only);

  const { done, value } = managerChoice(run, ready).next();
  if (done) return start(run, value);
  if (value.is === 'job') return offer(value, stepId(run, value.step), 1);
  const cause = value.is === 'failure' ? value.cause : 'it gave no answer';
  return { type: 'failed', data: { error: `The manager failed: ${cause}` } };
}

/** A failure ends the run only when the branches that do not depend on it have ended too. */
function endRun(run: RunState): Change | undefined {
  if (run.manager.awaiting || run.tasks.some(({ status }) => status === 'active')) return undefined;
  const failed = run.plan.tasks.find((task) => stateOf(run, task).status === 'failed');
  if (!failed) return { type: 'completed', data: { output: run.output } };
  return { type: 'failed', data: { task: failed.name, error: stateOf(run, failed).error ?? '' } };
}
