import { hash } from 'node:crypto';
import type { Identity, PrincipalSettings, RoleMap, Settings } from '@countersign/contracts';

/** Somebody whom the settings name. */
export interface Principal extends Identity {
  email?: string;
  slack?: string;
}

/** What the OIDC provider says of somebody. */
export interface OidcUser {
  subject: string;
  name?: string;
  groups: string[];
  /** The token was issued to a client acting for itself, with no person behind it. */
  isMachine?: boolean;
}

export function sha256(text: string): string {
  return hash('sha256', text);
}

export function tokenHashOf({ token, tokenSha256 }: PrincipalSettings): string | undefined {
  return token ? sha256(token) : tokenSha256?.toLowerCase();
}

/** Who is who. Token, OIDC subject and Slack user all lead to the one identity. */
export class Directory {
  readonly principals: Principal[] = [];
  /** The OIDC groups that are given roles. Their members are unknown until they sign in. */
  readonly oidcGroups: ReadonlyMap<string, RoleMap>;
  private readonly issuer: string;
  private readonly index = new Map<string, Principal>();
  private readonly members = new Map<string, Principal[]>();

  constructor({ principals = [], oidc }: Pick<Settings, 'principals' | 'oidc'>) {
    this.oidcGroups = new Map(Object.entries(oidc?.roles ?? {}));
    this.issuer = oidc?.issuer ?? '';
    for (const entry of principals) {
      const { id, kind = 'person', name, groups = [], roles = {}, email, slack } = entry;
      // A group's roles hold however its member arrives, or Slack would know another person.
      const all = this.withRolesOf(groups, roles);
      const principal = { id, kind, name, groups, roles: all, email, slack };
      this.principals.push(principal);
      const keys = { id, slack, token: tokenHashOf(entry), oidc: entry.oidcSubject };
      for (const [way, key] of Object.entries(keys)) {
        if (key) this.index.set(`${way} ${key}`, principal);
      }
      for (const address of new Set([id, ...groups])) {
        const members = this.members.get(address) ?? [];
        if (members.push(principal) === 1) this.members.set(address, members);
      }
    }
  }

  byId(id: string): Principal | undefined {
    return this.index.get(`id ${id}`);
  }

  bySlackUser(user: string): Principal | undefined {
    return this.index.get(`slack ${user}`);
  }

  /** By hash, so the time that a look-up takes says nothing about any token. */
  byTokenHash(hash: string): Principal | undefined {
    return this.index.get(`token ${hash}`);
  }

  /** The principal with this id, and the members of the group with this name. */
  addressedAs(name: string): readonly Principal[] {
    return this.members.get(name) ?? [];
  }

  /** Whether a review can be addressed to this name. */
  knows(name: string): boolean {
    return this.members.has(name) || this.oidcGroups.has(name);
  }

  /** Whether a group's name means anything here. One that is a principal's id must not. */
  isGroup(name: string): boolean {
    return this.oidcGroups.has(name) || this.addressedAs(name).some(({ id }) => id !== name);
  }

  byOidc({ subject, name, groups, isMachine }: OidcUser): Identity {
    const named = this.index.get(`oidc ${subject}`);
    const known = groups.filter((group) => this.isGroup(group));
    return {
      id: named?.id ?? `oidc-${sha256(`${this.issuer}\n${subject}`).slice(0, 32)}`,
      kind: isMachine ? 'service' : (named?.kind ?? 'person'),
      name: named?.name ?? name,
      groups: [...new Set([...(named?.groups ?? []), ...known])],
      roles: this.withRolesOf(known, named?.roles ?? {}),
    };
  }

  private withRolesOf(groups: readonly string[], own: RoleMap): RoleMap {
    const merged = new Map(Object.entries(own));
    for (const group of groups) {
      for (const [namespace, roles] of Object.entries(this.oidcGroups.get(group) ?? {})) {
        merged.set(namespace, [...new Set([...(merged.get(namespace) ?? []), ...roles])]);
      }
    }
    return Object.fromEntries(merged);
  }
}
