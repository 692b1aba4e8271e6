/** An unattended run that is sure to need a person is refused before it has done anything. */
import type { Fault } from '@countersign/contracts';
import type { Plan, PlannedTask } from './plan';
import { quoted, type CheckOptions } from './rule';
import { lookUp } from './variables';

const NOBODY = 'and nobody attends an unattended run';

export function* unattendedFaults(plan: Plan, options: CheckOptions): Generator<Fault> {
  if (!options.unattended) return;
  const { tools, policies = [] } = options.settings ?? {};
  // Which reviews a gate policy matches is known only when they open.
  const gateMayApprove = policies.some(
    ({ rules = [], sampling }) => sampling ?? rules.some(({ then }) => then === 'approve'),
  );
  const certain = certainTasks(plan);

  for (const { index, spec } of certain) {
    const at = ['tasks', index];
    if (spec.ask && spec.ask.fallback === undefined) {
      yield { path: [...at, 'ask'], message: `needs a person, ${NOBODY}; give it a "fallback"` };
    }
    if (spec.humanInput) {
      yield { path: [...at, 'humanInput'], message: `always asks a person, ${NOBODY}` };
    }
    const tool = spec.tool === undefined ? undefined : lookUp(tools, spec.tool);
    if (!gateMayApprove && (spec.requiresApproval || tool?.requiresApproval)) {
      const field = spec.requiresApproval ? 'requiresApproval' : 'tool';
      yield { path: [...at, field], message: `needs a person to approve the call, ${NOBODY}` };
    }
  }

  const reviewed = gateMayApprove ? undefined : firstReviewedByPolicy(plan, certain);
  if (reviewed) {
    const message = `sends ${quoted(reviewed.name)} to a person, ${NOBODY}; choose "none" or "failed", or add a "beforeReview"`;
    yield { path: ['reviewPolicy'], message };
  }
}

/** The tasks that no condition can skip, be it their own or that of all they depend on. */
function certainTasks(plan: Plan): Set<PlannedTask> {
  const isUnconditional = (task: PlannedTask) => task.spec.when === undefined;
  const certain = new Set(
    plan.tasks.filter(isUnconditional).filter(({ needs }) => needs.length === 0),
  );
  // A set's iterator also visits what is added on the way.
  for (const { dependants } of certain) {
    const followers = dependants.flatMap((index) => plan.tasks[index] ?? []);
    followers.filter(isUnconditional).forEach((task) => certain.add(task));
  }
  return certain;
}

function firstReviewedByPolicy(plan: Plan, certain: Set<PlannedTask>): PlannedTask | undefined {
  const { reviewPolicy, hooks } = plan.pipeline;
  if (hooks?.beforeReview) return undefined;
  const isOpen = ({ kind, spec }: PlannedTask) =>
    kind !== 'ask' && spec.humanInput === undefined && !spec.beforeReview;
  const isSure = (task: PlannedTask) => certain.has(task) && isOpen(task);

  if (reviewPolicy === 'all') return plan.tasks.find(isSure);
  if (reviewPolicy !== 'first' && reviewPolicy !== 'last') return undefined;
  // Where the order is not fixed, any task may turn out to be the first or the last.
  if (plan.process !== 'sequential' && !plan.tasks.every(isOpen)) return undefined;
  const task = plan.tasks.at(reviewPolicy === 'first' ? 0 : -1);
  return task && isSure(task) ? task : undefined;
}
