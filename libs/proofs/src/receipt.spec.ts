import { createPublicKey, generateKeyPairSync } from 'node:crypto';
import { calculateJwkThumbprint, createLocalJWKSet, jwtVerify } from 'jose';
import { openReceipt, receiptKeyOf, ReceiptSigner } from './receipt';

const newKey = () => generateKeyPairSync('ed25519').privateKey;
const segment = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

const signer = new ReceiptSigner(newKey());
const claims: any = { iss: 'https://reviews.example.com', sub: 'default/r1', label: 'input:退款' };
const receipt = signer.sign(claims);
const [header, payload, signature] = receipt.split('.');

describe('a receipt', () => {
  it('opens with the key that signed it', async () => {
    expect(await openReceipt(receipt, signer.publicKey)).toEqual(claims);
  });

  it('is a JWT that a stock library verifies against the published keys', async () => {
    const keys = [new ReceiptSigner(newKey()).publicKey, signer.publicKey];
    const verified = await jwtVerify(receipt, createLocalJWKSet({ keys }), { issuer: claims.iss });
    expect(verified.payload).toEqual(claims);
  });

  it('does not open with another key', async () => {
    await expect(openReceipt(receipt, receiptKeyOf(newKey()))).rejects.toThrow('signature');
  });

  it('does not open once a claim has changed', async () => {
    const changed = `${header}.${segment({ ...claims, sub: 'default/r2' })}.${signature}`;
    await expect(openReceipt(changed, signer.publicKey)).rejects.toThrow('signature');
  });

  it('does not open unsigned', async () => {
    const unsigned = `${segment({ alg: 'none' })}.${payload}.`;
    await expect(openReceipt(unsigned, signer.publicKey)).rejects.toThrow('not allowed');
  });
});

describe('a receipt key', () => {
  it('is named by its RFC 7638 thumbprint', async () => {
    expect(signer.publicKey.kid).toBe(await calculateJwkThumbprint(signer.publicKey));
  });

  it('is the same from either half of the pair, so it holds nothing private', () => {
    const key = newKey();
    expect(receiptKeyOf(key)).toEqual(receiptKeyOf(createPublicKey(key)));
  });

  it('must be Ed25519', () => {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    expect(() => receiptKeyOf(privateKey)).toThrow('not Ed25519');
  });
});
