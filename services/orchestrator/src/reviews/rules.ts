import type { PlannedTask } from '@countersign/checks';
import type { OpenCommand, Review } from '@countersign/contracts';
import { itemAt, type Change, type OpenReview, type RunState } from '../runs/state';
import { failure, openCommandFor } from '../scheduling/task-change';
import { Attempt } from '../tasks/attempt';
import type { Executors } from '../tasks/flow';
import { taskFlow } from '../tasks/task-flow';

/** What the gate says of a review, in its reply to `open` or in `decided`. */
export type Report = Pick<
  Review,
  'id' | 'requestedBy' | 'requestDigest' | 'status' | 'decision' | 'receipt'
>;

export interface FoundReview {
  review: OpenReview;
  task: PlannedTask;
}

/** The reviews that a run has asked for and not seen closed, also after the run has ended. */
export function openReviews(run: RunState): FoundReview[] {
  return run.tasks.flatMap(({ awaiting }, index) =>
    awaiting?.is === 'review' ? [{ review: awaiting, task: itemAt(run.plan.tasks, index) }] : [],
  );
}

export function findReview(run: RunState, id: string): FoundReview | undefined {
  return run.end ? undefined : openReviews(run).find(({ review }) => review.id === id);
}

/** What to ask of the gate. Nothing, if a change of settings has altered the request. */
export function commandFor(
  run: RunState,
  { review, task }: FoundReview,
  executors: Executors,
): OpenCommand | undefined {
  const attempt = new Attempt(run, task, executors);
  const { done, value } = taskFlow(attempt).next();
  const command = !done && value.is === 'review' ? openCommandFor(attempt, value) : undefined;
  return command?.request.id === review.id ? command : undefined;
}

/** No review is ever skipped in silence: one that cannot be opened fails the run. */
export function refuseReview(run: RunState, id: string, cause: string): Change | undefined {
  const found = findReview(run, id);
  return found && failure(found.task.name, `its review could not be opened: ${cause}`, 'failed');
}

export function recordReport(run: RunState, report: Report): Change | undefined {
  const { id: review, status, decision, receipt } = report;
  const found = findReview(run, review);
  if (!found) return undefined;
  const task = found.task.name;

  const isOwn =
    report.requestedBy === run.requester.id && report.requestDigest === found.review.requestDigest;
  if (!isOwn) return refuseReview(run, review, `another request has taken the id ${review}`);

  if (status === 'pending') {
    if (!found.review.opened) return { type: 'review_opened', data: { task, review } };
    return undefined;
  }
  if (!decision || !receipt) throw new TypeError('A closed review has no decision.');
  const { by, reason, final, edited, content } = decision;
  const isChanged = status === 'answered' || (status === 'approved' && edited);
  if (isChanged && content === undefined)
    throw new TypeError('A decision came without its content.');
  const output = isChanged ? content : undefined;
  return {
    type: 'review_closed',
    data: { task, review, status, by, reason, final, output, receipt },
  };
}
