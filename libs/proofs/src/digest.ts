import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';

/** The RFC 8785 form: the same text for the same JSON value, in any language. */
export function canonicalJson(value: unknown): string {
  const text = canonicalize(value);
  if (text === undefined) throw new TypeError('Only a JSON value has a canonical form.');
  return text;
}

/** `sha256:` and the hex SHA-256 of the canonical form, so a string's digest covers its quotes. */
export function digestOf(value: unknown): string {
  return `sha256:${hash('sha256', canonicalJson(value))}`;
}
