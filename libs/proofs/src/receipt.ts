import { createHash, createPublicKey, sign, type KeyObject } from 'node:crypto';
import type { ReceiptClaims, ReceiptKey } from '@countersign/contracts';
import { compactVerify } from 'jose';
import { canonicalJson } from './digest';

/** The JWK that is published for an Ed25519 key, private or public. */
export function receiptKeyOf(key: KeyObject): ReceiptKey {
  const publicKey = key.type === 'public' ? key : createPublicKey(key);
  const { x } = publicKey.export({ format: 'jwk' });
  if (key.asymmetricKeyType !== 'ed25519' || !x) throw new TypeError('The key is not Ed25519.');
  const members = { crv: 'Ed25519', kty: 'OKP', x } as const;
  const kid = createHash('sha256').update(canonicalJson(members)).digest('base64url');
  return { ...members, kid, alg: 'EdDSA', use: 'sig' };
}

const segment = (value: object): string => Buffer.from(JSON.stringify(value)).toString('base64url');

/** Signs with node:crypto, which unlike WebCrypto needs no trip to the thread pool. */
export class ReceiptSigner {
  readonly publicKey: ReceiptKey;
  private readonly header: string;

  constructor(private readonly privateKey: KeyObject) {
    this.publicKey = receiptKeyOf(privateKey);
    this.header = segment({ alg: 'EdDSA', typ: 'JWT', kid: this.publicKey.kid });
  }

  sign(claims: ReceiptClaims): string {
    const signed = `${this.header}.${segment(claims)}`;
    return `${signed}.${sign(null, Buffer.from(signed), this.privateKey).toString('base64url')}`;
  }
}

/** The claims of a receipt that `key` signed. Rejects any other. */
export async function openReceipt(receipt: string, key: ReceiptKey): Promise<ReceiptClaims> {
  const { payload } = await compactVerify(receipt, key, { algorithms: ['EdDSA'] });
  return JSON.parse(Buffer.from(payload).toString()) as ReceiptClaims;
}
