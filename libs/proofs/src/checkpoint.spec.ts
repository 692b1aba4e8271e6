import { generateKeyPairSync } from 'node:crypto';
import {
  checkpointText,
  openCheckpoint,
  openSelection,
  readCheckpoint,
  selectionText,
} from './checkpoint';
import { leafHash } from './merkle';
import { NoteSigner, VerifierKey } from './signed-note';

const origin = 'reviews.example.com/audit/1';
const newSigner = (name = origin) =>
  new NoteSigner(name, generateKeyPairSync('ed25519').privateKey);

const signer = newSigner();
const key = VerifierKey.parse(signer.verifierKey.text);
const checkpoint = { origin, size: 12, root: leafHash('root') };
const note = signer.sign(checkpointText(checkpoint));

describe('a checkpoint', () => {
  it('is three lines, a blank one and a signature', () => {
    expect(note.split('\n')).toEqual([
      origin,
      '12',
      checkpoint.root.toString('base64'),
      '',
      expect.stringMatching(/^— reviews\.example\.com\/audit\/1 [A-Za-z0-9+/]{91}=$/),
      '',
    ]);
  });

  it('reads the same with and without its key', () => {
    expect([openCheckpoint(note, key), readCheckpoint(note)]).toEqual([checkpoint, checkpoint]);
  });

  it("still opens with a witness's signature added", () => {
    const witnessed = newSigner('witness').sign(checkpointText(checkpoint));
    expect(openCheckpoint(`${witnessed}${note.split('\n')[4]}\n`, key)).toEqual(checkpoint);
  });

  it.each([
    ['another size', note.replace('\n12\n', '\n11\n'), 'does not match its text'],
    ['another key', newSigner().sign(checkpointText(checkpoint)), 'not by the given key'],
    ['no signature', checkpointText(checkpoint), 'not a signed note'],
    ['a mangled dash', note.replace('—', '-'), 'signature line is malformed'],
    ['a padded size', signer.sign(checkpointText(checkpoint).replace('\n12', '\n012')), 'not a c'],
  ])('does not open with %s', (_, forged, message) => {
    expect(() => openCheckpoint(forged, key)).toThrow(message);
  });
});

describe('a selection', () => {
  const filter = { label: 'input:two\nlines\u2028' };
  const selection = { checkpoint, filter, selected: { size: 2, root: leafHash('two') } };
  const signed = signer.sign(selectionText(selection));

  it('opens whatever its filter holds', () => {
    expect(openSelection(signed, key)).toEqual(selection);
  });

  it('never passes for a checkpoint, nor a checkpoint for it', () => {
    expect(() => openCheckpoint(signed, key)).toThrow('not a checkpoint');
    expect(() => openSelection(note, key)).toThrow('not a selection');
  });
});

describe('a verifier key', () => {
  it('reads the key that the Go checksum database publishes', () => {
    const published = 'sum.golang.org+033de0ae+Ac4zctda0e5eza+HJyk9SxEdh+s3Ux18htTTAD8OuAn8';
    expect(VerifierKey.parse(published)).toMatchObject({ name: 'sum.golang.org', text: published });
  });

  it.each([
    ['cut short', key.text.slice(0, -1), 'NAME+ID+BASE64'],
    ['renamed', `other${key.text}`, 'does not match its own id'],
  ])('is refused when %s', (_, text, message) => {
    expect(() => VerifierKey.parse(text)).toThrow(message);
  });
});
