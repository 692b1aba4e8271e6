import { Problem, type OidcSettings } from '@countersign/contracts';
import { Logger } from '@nestjs/common';
import { createRemoteJWKSet, errors, jwtVerify, type JWTPayload, type JWTVerifyGetKey } from 'jose';
import * as client from 'openid-client';
import type { OidcUser } from './directory';

/** What the browser keeps, sealed, while it is away at the provider. */
export interface LoginAttempt {
  state: string;
  nonce: string;
  verifier: string;
}

interface Discovered {
  config: client.Configuration;
  keys: JWTVerifyGetKey;
}

const TIMEOUT_SECONDS = 5;

function providerUnavailable(): Problem {
  const detail = 'The OIDC provider did not answer, so nobody can be verified by it; try again.';
  return new Problem('unavailable', 'oidc_unavailable', detail, { retryAfter: 5 });
}

/** The OIDC provider. It is first contacted when needed, so API tokens work while it is down. */
export class OidcProvider {
  private discovery?: Promise<Discovered>;

  constructor(private readonly settings: OidcSettings) {}

  async verifyBearer(token: string): Promise<OidcUser> {
    const { issuer, audience } = this.settings;
    const { keys } = await this.discover();
    try {
      const options = { issuer, audience, requiredClaims: ['exp', 'sub'], clockTolerance: 5 };
      return this.userOf((await jwtVerify(token, keys, options)).payload);
    } catch (error) {
      const isTokensFault =
        error instanceof errors.JOSEError &&
        !['ERR_JWKS_TIMEOUT', 'ERR_JOSE_GENERIC'].includes(error.code);
      if (!isTokensFault) throw providerUnavailable();
      throw new Problem(
        'unauthenticated',
        'invalid_token',
        `The JWT is refused: ${error.message}.`,
      );
    }
  }

  async beginLogin(redirectUri: string): Promise<{ url: string; attempt: LoginAttempt }> {
    const { config } = await this.discover();
    const attempt = {
      state: client.randomState(),
      nonce: client.randomNonce(),
      verifier: client.randomPKCECodeVerifier(),
    };
    const url = client.buildAuthorizationUrl(config, {
      redirect_uri: redirectUri,
      scope: this.settings.scope ?? 'openid profile email',
      state: attempt.state,
      nonce: attempt.nonce,
      code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: 'S256',
    });
    return { url: url.href, attempt };
  }

  async finishLogin(callback: URL, { state, nonce, verifier }: LoginAttempt): Promise<OidcUser> {
    const { config } = await this.discover();
    try {
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      const tokens = await client.authorizationCodeGrant(config, callback, checks);
      const claims = tokens.claims() as client.IDToken;
      // Many providers put groups and names in the user info alone.
      const needsMore = !(this.groupsClaim in claims) && config.serverMetadata().userinfo_endpoint;
      const more =
        needsMore && (await client.fetchUserInfo(config, tokens.access_token, claims.sub));
      return this.userOf({ ...more, ...claims });
    } catch (error) {
      const detail = `Signing in failed: ${(error as Error).message}. Start again from the inbox.`;
      throw new Problem('unauthenticated', 'sign_in_failed', detail);
    }
  }

  private get groupsClaim(): string {
    return this.settings.groupsClaim ?? 'groups';
  }

  private userOf(claims: JWTPayload): OidcUser {
    const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';
    return {
      subject: `${claims.sub}`,
      name: [claims.name, claims.preferred_username, claims.email].find(isText)?.slice(0, 128),
      groups: [claims[this.groupsClaim]].flat().filter(isText),
      // RFC 9068: where no person is involved, the subject is the client itself.
      isMachine: [claims.client_id, claims.azp].includes(claims.sub),
    };
  }

  private discover(): Promise<Discovered> {
    const { issuer, audience, clientId = audience, clientSecret } = this.settings;
    const execute = issuer.startsWith('http:') ? [client.allowInsecureRequests] : [];
    const authentication = clientSecret ? client.ClientSecretBasic(clientSecret) : client.None();
    return (this.discovery ??= client
      .discovery(new URL(issuer), clientId, {}, authentication, {
        execute,
        timeout: TIMEOUT_SECONDS,
      })
      .then((config) => {
        const keys = createRemoteJWKSet(new URL(config.serverMetadata().jwks_uri ?? ''));
        return { config, keys };
      })
      .catch((err: unknown) => {
        new Logger('oidc').warn({ err }, 'Discovery failed');
        this.discovery = undefined;
        throw providerUnavailable();
      }));
  }
}
