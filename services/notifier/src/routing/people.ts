import { hasRole, type Review } from '@countersign/contracts';
import type { Directory, Principal } from '@countersign/platform';

/** Whether `audience` takes in a group or a principal. An empty one takes in everybody. */
export function isWithin(people: Directory, name: string, audience: readonly string[]): boolean {
  const names = [name, ...(people.byId(name)?.groups ?? [])];
  return audience.length === 0 || names.some((candidate) => audience.includes(candidate));
}

/** Those of the audience who may decide the review. */
export function reviewersOf(
  people: Directory,
  review: Review,
  audience: readonly string[],
): Principal[] {
  const addressed =
    audience.length === 0
      ? people.principals
      : audience.flatMap((name) => people.addressedAs(name));
  return [...new Set(addressed)].filter(
    (principal) =>
      hasRole(principal, review.namespace, 'reviewer') &&
      principal.id !== review.requestedBy &&
      principal.id !== review.onBehalfOf,
  );
}

export function hasVoted(review: Review, id: string): boolean {
  return review.votes.some(({ by, voided }) => by.id === id && !voided);
}
