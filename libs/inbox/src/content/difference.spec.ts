import fc from 'fast-check';
import { differenceOf } from './difference';

const side = (pieces, name) =>
  pieces.map((it) => (typeof it === 'string' ? it : it[name])).join('');

describe('the difference between two versions', () => {
  it('picks out the words that changed', () => {
    expect(differenceOf('We refund 40 euros today.', 'We refund 45 euros today.')).toEqual([
      'We refund ',
      { removed: '40', added: '45' },
      ' euros today.',
    ]);
  });

  it('shows a rewritten phrase as one change', () => {
    expect(differenceOf('It was your own fault.', 'It was our clumsy mistake.')).toEqual([
      'It was ',
      { removed: 'your own fault', added: 'our clumsy mistake' },
      '.',
    ]);
  });

  it('shows a change of type or of spacing alone', () => {
    expect(differenceOf('5', 5)).not.toEqual(['5']);
    expect(differenceOf('a b', 'a  b')).toEqual(['a', { removed: ' ', added: '  ' }, 'b']);
  });

  it('always spells both versions in full', () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'bc', ' ', '\n', '\r\n', '.', '😀') });
    fc.assert(
      fc.property(text, text, (before, after) => {
        const pieces = differenceOf(before, after);
        expect([side(pieces, 'removed'), side(pieces, 'added')]).toEqual([before, after]);
      }),
      { seed: 5, numRuns: 300 },
    );
  });

  it('loses nothing of long texts that are too unlike to compare', () => {
    const [removed, added] = ['a', 'b'].map((it) => `${it}\n`.repeat(20_000));
    const pieces = differenceOf(removed, added);
    expect([side(pieces, 'removed'), side(pieces, 'added')]).toEqual([removed, added]);
  });
});
