const DECIDED = 'countersign.decided';

/**
 * For `@EventPattern`: this requester's closed reviews, or only those with this `name`. The payload
 * is an `Outcome`.
 */
export function reviewDecided(name?: string): string {
  return name === undefined ? DECIDED : `${DECIDED}:${name}`;
}

/** For `@EventPattern`: a request that opened no review. The payload is a `RequestRefused`. */
export function requestRefused(): string {
  return 'countersign.refused';
}
