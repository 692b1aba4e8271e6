import { hasRole, type PrincipalSettings, type Review } from '@countersign/contracts';

/** The principals of the settings, as far as notices need them. */
export class People {
  private readonly byId: Map<string, PrincipalSettings>;

  constructor(private readonly principals: readonly PrincipalSettings[] = []) {
    this.byId = new Map(principals.map((principal) => [principal.id, principal]));
  }

  get(id: string): PrincipalSettings | undefined {
    return this.byId.get(id);
  }

  /** Whether `audience` takes in a group or a principal. An empty one takes in everybody. */
  isWithin(name: string, audience: readonly string[]): boolean {
    const names = [name, ...(this.get(name)?.groups ?? [])];
    return audience.length === 0 || names.some((candidate) => audience.includes(candidate));
  }

  /** Those of the audience who may decide the review. */
  reviewersOf(review: Review, audience: readonly string[]): PrincipalSettings[] {
    return this.principals.filter(
      ({ id, roles = {} }) =>
        hasRole({ roles }, review.namespace, 'reviewer') &&
        id !== review.requestedBy &&
        id !== review.onBehalfOf &&
        this.isWithin(id, audience),
    );
  }
}

export function hasVoted(review: Review, id: string): boolean {
  return review.votes.some(({ by, voided }) => by.id === id && !voided);
}
