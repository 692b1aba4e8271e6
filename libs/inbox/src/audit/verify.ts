import type { JsonValue, ReceiptClaims, ReceiptKeySet } from '@countersign/contracts';
import canonicalize from 'canonicalize';
import { compactVerify, createLocalJWKSet, errors } from 'jose';

export type Verdict =
  { is: 'verified'; claims: ReceiptClaims } | { is: 'false' | 'unknown'; because: string };

/** What the page says of a review, and so what its receipt has to say too. */
export interface Shown extends Pick<ReceiptClaims, 'sub' | 'status' | 'by' | 'requestDigest'> {
  digest?: string;
  /** What was released, where the page has it. */
  content?: JsonValue;
}

async function digestOf(value: JsonValue): Promise<string> {
  const hash = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(canonicalize(value)));
  const bytes = [...new Uint8Array(hash)].map((byte) => byte.toString(16).padStart(2, '0'));
  return `sha256:${bytes.join('')}`;
}

/** Checks a receipt here, against the keys that the gate publishes, instead of asking the gate. */
export async function verify(receipt: string, keys: ReceiptKeySet, shown: Shown): Promise<Verdict> {
  let claims: ReceiptClaims;
  try {
    const { payload } = await compactVerify(receipt, createLocalJWKSet(keys), {
      algorithms: ['EdDSA'],
    });
    claims = JSON.parse(new TextDecoder().decode(payload)) as ReceiptClaims;
  } catch (error) {
    if (error instanceof errors.JWKSNoMatchingKey) {
      return { is: 'false', because: 'It names a key that the gate does not publish.' };
    }
    return error instanceof errors.JOSEError
      ? { is: 'false', because: 'Its signature is wrong.' }
      : { is: 'unknown', because: 'That takes HTTPS, and a browser that knows Ed25519.' };
  }

  const { content, ...stated } = shown;
  const differs = (Object.keys({ digest: undefined, ...stated }) as (keyof typeof stated)[]).some(
    (claim) => canonicalize(stated[claim]) !== canonicalize(claims[claim]),
  );
  if (differs) return { is: 'false', because: 'It records a different decision from this one.' };
  if (content !== undefined && (await digestOf(content)) !== claims.digest) {
    return { is: 'false', because: 'It was signed for different content.' };
  }
  return { is: 'verified', claims };
}
