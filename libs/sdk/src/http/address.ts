import { ID_PATTERN } from '@countersign/contracts/subjects';
import { CountersignError } from './errors';

const DEFAULT_URL = 'http://127.0.0.1:8080';

/** The address of the API without a trailing slash, so that a path prefix is kept. */
export function baseUrlOf(given: string | undefined): string {
  const text = (given ?? process.env.COUNTERSIGN_URL)?.trim() || DEFAULT_URL;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.username || url.password) {
    throw new CountersignError(
      'invalid_url',
      `The URL (or COUNTERSIGN_URL) must look like ${DEFAULT_URL}, with no user name or password.`,
    );
  }
  return url.origin + url.pathname.replace(/\/$/, '');
}

/** Checked here because fetch would quote a malformed token in its own error. */
export function tokenOf(given: string | undefined): string | undefined {
  const token = (given ?? process.env.COUNTERSIGN_TOKEN)?.trim();
  if (!token || /^[!-~]+$/.test(token)) return token || undefined;
  throw new CountersignError(
    'invalid_token',
    'The token (or COUNTERSIGN_TOKEN) holds a space, a line break or a character outside ASCII.',
  );
}

export function urlOf(base: string, path: string, query: object = {}): URL {
  const url = new URL(base + path);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) url.searchParams.set(name, String(value));
  }
  return url;
}

/** Returns an id or namespace that is safe as one part of a path or a subject. */
export function checkedId(value: string, field = 'id'): string {
  if (typeof value === 'string' && ID_PATTERN.test(value)) return value;
  const message = 'must be 1 to 128 letters, digits, hyphens or underscores';
  throw new CountersignError('invalid', `${field} ${message}.`, {
    errors: [{ path: field, message }],
  });
}
