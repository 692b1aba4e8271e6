import { CountersignError } from '../http/errors';
import { DEFAULT_REJECTION } from '../reviews/outcome';
import type { ApprovalManager, TaskReview } from './manager';

export interface ReviewableTask {
  name?: string;
  humanInput?: boolean;
  humanReviewPrompt?: string;
}

export interface TaskReviewOptions {
  /** By default the one given to `setApprovalManager`. */
  approvalManager?: ApprovalManager;
  /** Seconds. */
  timeout?: number;
  /** Offers the reviewer an edit. Set it only if you go on with the result's `output`. */
  allowEdit?: boolean;
}

let defaultManager: ApprovalManager | undefined;

export function getApprovalManager(): ApprovalManager | undefined {
  return defaultManager;
}

export function setApprovalManager(manager: ApprovalManager | undefined): void {
  defaultManager = manager;
}

/** Has a person review the whole output of a task that sets `humanInput`. Any other task passes. */
export async function reviewTaskOutput(
  task: ReviewableTask,
  output: unknown,
  { approvalManager, timeout, allowEdit = false }: TaskReviewOptions = {},
): Promise<TaskReview> {
  if (!task.humanInput) return { approved: true };

  const name = task.name || 'task';
  const manager = approvalManager ?? defaultManager;
  if (typeof manager?.requestApproval !== 'function') {
    throw new CountersignError(
      'no_approval_manager',
      `Task ${name} sets humanInput, but there is no approval manager to ask. Pass approvalManager, or call setApprovalManager.`,
    );
  }

  const request = {
    toolName: `task_output:${name}`,
    input: { output },
    reason: task.humanReviewPrompt || `Approve the output of task ${name}?`,
    timeout,
  };
  const review = manager.requestReview
    ? await manager.requestReview(request, { allowEdit })
    : { approved: await manager.requestApproval(request) };
  return review.approved === true
    ? { ...review, approved: true }
    : { reason: DEFAULT_REJECTION, ...review, approved: false };
}
