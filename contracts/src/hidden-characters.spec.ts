import { markHidden, splitAtHidden } from './hidden-characters';

describe('hidden characters', () => {
  it.each([
    ['an escape sequence', 'a\u001b[2Jb', 'a⟦U+001B⟧[2Jb'],
    ['a lone carriage return', 'rm -rf\rls', 'rm -rf⟦U+000D⟧ls'],
    ['a direction override', 'a\u202Eb', 'a⟦U+202E⟧b'],
    ['a joiner between letters', 'a\u200Db', 'a⟦U+200D⟧b'],
    ['a filler that draws nothing', 'a\u3164b', 'a⟦U+3164⟧b'],
    ['tags smuggled behind an emoji', '😀\u{E0067}\u{E0041}', '😀⟦U+E0067⟧⟦U+E0041⟧'],
  ])('marks %s', (_, text, shown) => {
    expect(markHidden(text)).toBe(shown);
  });

  it.each(['退款已批准', '👩‍👩‍👧 ❤️ 1️⃣ 👍🏽 🏴󠁧󠁢󠁳󠁣󠁴󠁿 🧑🏽‍💻', 'one\r\ntwo\n\tthree', 'مرحبا'])(
    'leaves %j alone',
    (text) => {
      expect(markHidden(text)).toBe(text);
    },
  );

  it('splits a text without losing any of it', () => {
    expect(splitAtHidden('a\u200Bb')).toEqual([
      { text: 'a' },
      { text: '\u200B', mark: '⟦U+200B⟧' },
      { text: 'b' },
    ]);
  });
});
