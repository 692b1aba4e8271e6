export {
  CountersignApprovalManager,
  type ApprovalManager,
  type ApprovalRequest,
  type TaskReview,
} from './manager';
export {
  getApprovalManager,
  reviewTaskOutput,
  setApprovalManager,
  type ReviewableTask,
  type TaskReviewOptions,
} from './review-task-output';
