export type {
  CancelRequest,
  Decider,
  DeciderType,
  Duration,
  JsonValue,
  ProblemDetails,
  ReceiptClaims,
  ReceiptKeySet,
  ReviewQuery,
  ReviewStatus,
  ReviewSummary,
} from '@countersign/contracts';
export { CountersignError, type HttpOptions } from './http';
export * from './praisonai';
export * from './receipts';
export * from './reviews';
export * from './teams';
