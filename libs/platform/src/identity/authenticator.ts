import { durationMs, Problem, Settings, type Caller, type Identity } from '@countersign/contracts';
import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Runtime } from '../service';
import { Keys } from '../settings/keys';
import { Directory, sha256, type OidcUser } from './directory';
import { OidcProvider } from './oidc-provider';
import { SealedCookie } from './sealed-cookie';

/** It holds no roles: they are looked up each time, so that a change of settings binds at once. */
export type SignedIn = { csrfToken: string } & ({ tokenHash: string } | { user: OidcUser });

const JWT = /^eyJ[\w-]*\.[\w-]+\.[\w-]*$/;
const SAFE_METHODS = ['GET', 'HEAD'];

/** An identity and nothing more: a principal also has addresses, which callers need not see. */
function identityOf({ id, kind, name, groups, roles }: Identity): Identity {
  return { id, kind, name, groups, roles };
}

/** Finds out who sent a request: by API token, by OIDC JWT or by the inbox's cookie. */
@Injectable()
export class Authenticator {
  readonly oidc?: OidcProvider;
  readonly sessions: SealedCookie<SignedIn>;

  constructor(
    private readonly directory: Directory,
    { oidc }: Settings,
    { session }: Keys,
    { publicUrl }: Runtime,
  ) {
    this.oidc = oidc && new OidcProvider(oidc);
    const seconds = Math.ceil(durationMs(oidc?.sessionLifetime ?? '12h') / 1000);
    this.sessions = new SealedCookie('countersign', session, seconds, publicUrl);
  }

  async authenticate(request: FastifyRequest): Promise<Caller> {
    const { authorization, 'countersign-channel': channel } = request.headers;
    if (authorization !== undefined) {
      const identity = await this.byBearer(authorization);
      return { channel: channel === 'terminal' ? 'terminal' : 'api', ...identity };
    }
    const session = await this.sessionOf(request);
    if (!session) {
      const detail = 'Send "Authorization: Bearer TOKEN", or sign in to the inbox.';
      throw new Problem('unauthenticated', 'missing_token', detail);
    }
    const sent = sha256(String(request.headers['x-csrf-token']));
    if (!SAFE_METHODS.includes(request.method) && sent !== sha256(session.csrfToken)) {
      const detail = 'A request with the cookie needs the X-CSRF-Token from /auth/session.';
      throw new Problem('forbidden', 'csrf', detail);
    }
    return { ...session.identity, channel: 'inbox' };
  }

  async sessionOf(
    request: FastifyRequest,
  ): Promise<{ identity: Identity; csrfToken: string } | undefined> {
    const session = await this.sessions.read(request);
    if (!session) return undefined;
    const identity =
      'user' in session
        ? this.oidc && this.directory.byOidc(session.user)
        : this.directory.byTokenHash(session.tokenHash);
    return identity && { identity: identityOf(identity), csrfToken: session.csrfToken };
  }

  byApiToken(token: string): Identity {
    const principal = this.directory.byTokenHash(sha256(token));
    if (principal) return identityOf(principal);
    throw new Problem('unauthenticated', 'invalid_token', 'No principal has this token.');
  }

  async byBearer(authorization: string): Promise<Identity> {
    const [, token] = /^Bearer +(\S+)$/i.exec(authorization) ?? [];
    if (!token) {
      const detail = 'The Authorization header must read "Bearer TOKEN".';
      throw new Problem('unauthenticated', 'invalid_token', detail);
    }
    if (!this.oidc || !JWT.test(token)) return this.byApiToken(token);
    return this.directory.byOidc(await this.oidc.verifyBearer(token));
  }
}
