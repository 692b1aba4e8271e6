import type { LogDefinition } from '@countersign/bus';
import type { ReviewEvent } from '@countersign/contracts';
import { evolve, type ReviewState } from '../rules/state';

export const REVIEW_LOG: LogDefinition<ReviewState, ReviewEvent> = {
  service: 'review-gate',
  topic: 'review',
  evolve,
  large: { opened: ['content', 'context'], voted: ['content'], decided: ['decision.content'] },
  // A review waits for longer than any cache would hold it, so a larger one only costs memory.
  cacheEntries: 500,
};
