import type { Fault, PrincipalSettings, Settings } from '@countersign/contracts';
import { tokenHashOf } from '../identity/directory';

/** What must tell one principal from all others. Sharing one would merge two people. */
const UNIQUE = {
  id: ({ id }) => id,
  token: tokenHashOf,
  slack: ({ slack }) => slack,
  oidcSubject: ({ oidcSubject }) => oidcSubject,
} satisfies Record<string, (principal: PrincipalSettings) => string | undefined>;

export function checkAuthentication({ principals = [], oidc }: Settings): Fault[] {
  const message = 'is required unless oidc is set: nothing runs without authentication';
  return principals.length === 0 && !oidc ? [{ path: ['principals'], message }] : [];
}

export function checkAccess({ principals = [] }: Settings): Fault[] {
  const faults: Fault[] = [];
  const report = (at: number, field: string, message: string) =>
    faults.push({ path: ['principals', at, field], message });

  for (const [at, { token, tokenSha256 }] of principals.entries()) {
    if (token && tokenSha256) report(at, 'tokenSha256', 'cannot stand beside token; keep one');
    if (token && !/^[!-~]+$/.test(token)) report(at, 'token', 'must be ASCII without spaces');
  }
  for (const [field, valueOf] of Object.entries(UNIQUE)) {
    const holders = new Map<string, number>();
    for (const [at, principal] of principals.entries()) {
      const value = valueOf(principal);
      if (value === undefined) continue;
      if (holders.has(value))
        report(at, field, `is also that of principals[${holders.get(value)}]`);
      else holders.set(value, at);
    }
  }
  return faults;
}
