import fc from 'fast-check';
import { aDecision, aReview } from '../routing/notice.fixture';

/** Pieces that grow when they are escaped, marked, encoded or split. */
const PIECES = ['x', '"', '\n', '&', '<', '返', '👩‍💻', '\u200B', '\u0001', '{{DATE('];

const text = (most: number) =>
  fc
    .tuple(
      fc.constantFrom(...PIECES),
      fc.oneof(fc.constant(most), fc.integer({ min: 1, max: most })),
    )
    .map(([piece, length]) => piece.repeat(Math.ceil(length / piece.length)));

const id = 'i'.repeat(128);

/** Reviews with every field at or below its limit, for checking that a message always fits. */
export const hardReviews = fc
  .record({
    name: text(256),
    prompt: fc.oneof(text(8000), text(1250)),
    content: fc.oneof(
      text(50_000),
      text(5000),
      text(3000).map((each) => ({ each })),
    ),
    context: text(5000),
    decision: fc.option(
      text(8000).map((reason) => aDecision({ reason, by: { type: 'reviewer', id } })),
      { nil: undefined, freq: 2 },
    ),
    run: text(256).map((pipeline) => ({ id, pipeline, task: 't', attempt: 3, maxAttempts: 3 })),
  })
  .map((fields) =>
    aReview({
      ...fields,
      namespace: id,
      id,
      requestedBy: id,
      quorum: 20,
      deadline: '2026-02-01T00:00:00Z',
    }),
  );

export const SEEDED = { seed: 7, numRuns: 100 };
