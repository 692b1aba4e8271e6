/** Signed notes with Ed25519 keys, as c2sp.org/signed-note defines them. */
import { createHash, createPublicKey, sign, verify, type KeyObject } from 'node:crypto';

/** Something that was offered as proof is malformed or untrue. The message says how. */
export class ProofError extends Error {
  override name = 'ProofError';
}

const ED25519 = Buffer.of(1);
const KEY_ID_BYTES = 4;
const KEY_NAME = /^[^\s+]+$/;
const VERIFIER_KEY = /^([^\s+]+)\+[0-9a-f]{8}\+(A[A-Za-z0-9+/]{43})$/;
const SIGNATURE_LINE = /^— ([^\s+]+) ([A-Za-z0-9+/]+={0,2})$/;

/** A public key under a name. Its text is all that an outsider needs to check a note. */
export class VerifierKey {
  readonly id: Buffer;
  readonly text: string;

  constructor(
    readonly name: string,
    private readonly publicKey: KeyObject,
  ) {
    if (!KEY_NAME.test(name)) throw new TypeError('A key name has no space and no plus sign.');
    if (publicKey.asymmetricKeyType !== 'ed25519') throw new TypeError('The key is not Ed25519.');
    const { x = '' } = publicKey.export({ format: 'jwk' });
    const bytes = Buffer.concat([ED25519, Buffer.from(x, 'base64url')]);
    this.id = createHash('sha256')
      .update(`${name}\n`)
      .update(bytes)
      .digest()
      .subarray(0, KEY_ID_BYTES);
    this.text = `${name}+${this.id.toString('hex')}+${bytes.toString('base64')}`;
  }

  static parse(text: string): VerifierKey {
    const [, name, encoded] = VERIFIER_KEY.exec(text) ?? [];
    if (!name || !encoded) throw new ProofError('A verifier key has the form NAME+ID+BASE64.');
    const x = Buffer.from(encoded, 'base64').subarray(ED25519.length).toString('base64url');
    const jwk = { kty: 'OKP', crv: 'Ed25519', x };
    const key = new VerifierKey(name, createPublicKey({ key: jwk, format: 'jwk' }));
    if (key.text !== text) throw new ProofError('The verifier key does not match its own id.');
    return key;
  }

  /** The text of a note that this key signed. Other signatures, such as a witness's, are ignored. */
  open(note: string): string {
    const { text, signatures } = splitNote(note);
    const own = signatures.find(({ name, id }) => name === this.name && id.equals(this.id));
    if (!own) {
      const signers = signatures.map(({ name, id }) => `${name}+${id.toString('hex')}`);
      throw new ProofError(`It is signed by ${signers.join(' and ')}, not by the given key.`);
    }
    if (!verify(null, Buffer.from(text), this.publicKey, own.signature)) {
      throw new ProofError('Its signature does not match its text.');
    }
    return text;
  }
}

export class NoteSigner {
  readonly verifierKey: VerifierKey;

  constructor(
    name: string,
    private readonly privateKey: KeyObject,
  ) {
    this.verifierKey = new VerifierKey(name, createPublicKey(privateKey));
  }

  /** `text` ends with a newline, which the signature covers. */
  sign(text: string): string {
    const { name, id } = this.verifierKey;
    const signature = Buffer.concat([id, sign(null, Buffer.from(text), this.privateKey)]);
    return `${text}\n— ${name} ${signature.toString('base64')}\n`;
  }
}

interface Note {
  text: string;
  signatures: { name: string; id: Buffer; signature: Buffer }[];
}

/** Takes a note apart without checking any signature. */
export function splitNote(note: string): Note {
  const blankLine = note.lastIndexOf('\n\n');
  if (blankLine < 0 || !note.endsWith('\n')) throw new ProofError('It is not a signed note.');
  const lines = note.slice(blankLine + 2, -1).split('\n');
  const signatures = lines.map((line) => {
    const [, name, encoded] = SIGNATURE_LINE.exec(line) ?? [];
    if (!name || !encoded) throw new ProofError('Its signature line is malformed.');
    const bytes = Buffer.from(encoded, 'base64');
    return { name, id: bytes.subarray(0, KEY_ID_BYTES), signature: bytes.subarray(KEY_ID_BYTES) };
  });
  return { text: note.slice(0, blankLine + 1), signatures };
}
