export type { Pipeline, Run, RunEvent, RunSummary, TaskInfo } from '@countersign/contracts';
export { consoleReviewHandler, type ConsoleOptions } from './console-handler';
export * from './members';
export * from './review';
export type { ReviewHandler, ReviewTurn } from './review-handler';
export { Runs, type RunKey } from './runs';
export * from './team';
export * from './workers';
