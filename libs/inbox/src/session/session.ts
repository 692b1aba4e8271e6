import type { Identity, Role, Session } from '@countersign/contracts';
import { createContext, use } from 'react';
import { get, reload, send, SESSION_KEY, setCsrfToken } from '../api/http';

const ROUTE = '/auth/session';

export async function loadSession({ signal }: { signal: AbortSignal }): Promise<Session> {
  const session = await get<Session>(ROUTE);
  if (!signal.aborted) setCsrfToken(session.csrfToken);
  return session;
}

export async function signIn(token: string): Promise<void> {
  await send('POST', ROUTE, { token: token.trim() });
  await reload(SESSION_KEY);
}

export async function signOut(): Promise<void> {
  await send('DELETE', ROUTE);
  // Drafts go, and the reload takes with it whatever the page held in memory.
  sessionStorage.clear();
  location.assign('/');
}

/** Takes the token of a sign-in link out of the address, and so out of the tab's history. */
export function takeLinkToken(): string | undefined {
  const token = /^#token=(.+)/.exec(location.hash)?.[1];
  if (!token) return undefined;
  history.replaceState(null, '', location.pathname + location.search);
  // A plus sign is part of a base64 token here, not a space as in a form.
  return new URLSearchParams(`token=${token.replaceAll('+', '%2B')}`).get('token') ?? undefined;
}

export const IdentityContext = createContext<Identity | undefined>(undefined);

export function useIdentity(): Identity {
  const identity = use(IdentityContext);
  if (!identity) throw new Error('This screen is for those who have signed in.');
  return identity;
}

/** Only chooses what to offer: the services decide what is allowed. */
export function holds({ roles }: Identity, wanted: Role[], namespace?: string): boolean {
  return Object.entries(roles).some(
    ([where, held]) =>
      (!namespace || where === namespace || where === '*') &&
      held.some((role) => wanted.includes(role)),
  );
}
