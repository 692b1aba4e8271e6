import { hasRole, Problem, type Identity, type Settings } from '@countersign/contracts';
import { isAddressed } from './access';

export interface Electorate {
  readonly namespace: string;
  readonly reviewers: string[];
  readonly quorum: number;
  /** Principals whose approval cannot be had. */
  readonly barred: readonly (string | undefined)[];
  readonly needsPerson: boolean;
}

/** Who there is to ask, so that no review opens that nobody could decide. */
export class Roster {
  private readonly principals: Map<string, Identity>;
  /** Each stands for any number of people, whom only the OIDC provider knows. */
  private readonly oidcGroups: Identity[];
  private readonly names: Set<string>;

  constructor(private readonly settings: Pick<Settings, 'principals' | 'oidc'>) {
    this.principals = new Map(
      (settings.principals ?? []).map(({ id, kind = 'person', groups = [], roles = {} }) => [
        id,
        { id, kind, groups, roles },
      ]),
    );
    this.oidcGroups = Object.entries(settings.oidc?.roles ?? {}).map(([group, roles]) => ({
      id: group,
      kind: 'person',
      groups: [group],
      roles,
    }));
    const everybody = [...this.principals.values(), ...this.oidcGroups];
    this.names = new Set(everybody.flatMap(({ id, groups }) => [id, ...groups]));
  }

  knows(name: string): boolean {
    return this.names.has(name);
  }

  /** No known name is suggested: it might be another namespace's. */
  requireKnown(reviewers: readonly string[]): void {
    const faults = reviewers
      .filter((name) => !this.knows(name))
      .map((name) => ({
        path: ['reviewers'],
        message: `names ${JSON.stringify(name)}, which is no principal or group`,
      }));
    if (faults.length > 0) throw Problem.of('unprocessable', 'unknown_reviewer', faults);
  }

  /** A misspelt id would bar nobody. With OIDC, though, not every principal is listed. */
  requireBarrable(onBehalfOf: string | undefined): void {
    if (onBehalfOf === undefined || this.settings.oidc || this.principals.has(onBehalfOf)) return;
    const fault = { path: ['onBehalfOf'], message: 'is not the id of a principal' };
    throw Problem.of('unprocessable', 'unknown_principal', [fault]);
  }

  requireQuorum(electorate: Electorate): void {
    const { namespace, quorum, barred, needsPerson } = electorate;
    if (this.oidcGroups.some((group) => this.mayHoldReviewers(group, electorate))) return;
    let eligible = 0;
    for (const principal of this.principals.values()) {
      if (barred.includes(principal.id) || (needsPerson && principal.kind !== 'person')) continue;
      if (isAddressed(principal, electorate) && ++eligible >= quorum) return;
    }
    const detail =
      `${eligible === 0 ? 'Nobody could decide this review' : 'The quorum cannot be met'}: ` +
      `it needs ${quorum} and has ${eligible} eligible. Eligible are the ` +
      `${needsPerson ? 'people' : 'principals'} addressed who have the role reviewer in namespace ` +
      `"${namespace}", other than its requester and whoever it is on behalf of.`;
    throw new Problem('unprocessable', 'quorum_unreachable', detail);
  }

  /** A member of an addressed group may have the role through another of their groups. */
  private mayHoldReviewers(group: Identity, { namespace, reviewers }: Electorate): boolean {
    if (reviewers.length > 0 && !reviewers.includes(group.id)) return false;
    return this.oidcGroups.some((other) => hasRole(other, namespace, 'reviewer'));
  }
}
