import fc from 'fast-check';
import { keepLineEnds, parseJson, parseNumber } from './exact-text';

describe('typed JSON', () => {
  it('keeps every type, and a key called __proto__', () => {
    const text = '{"__proto__":{"a":"5"},"b":[5,true,null]}';
    expect(JSON.stringify(parseJson(text))).toBe(text);
  });

  it.each([
    ['{"id": 9007199254740993}', '9007199254740993 has more digits'],
    ['{"a": 1, "a": 2}', "Duplicate key 'a'"],
    ['{"a": 1,}', 'position 8'],
    [' ', 'needs a JSON value'],
  ])('refuses %s', (text, message) => {
    expect(() => parseJson(text)).toThrow(message);
  });
});

describe('a typed number', () => {
  it.each([
    [' 42 ', 42],
    ['+3', 3],
    ['-0.50', -0.5],
    ['.5', 0.5],
    ['7.', 7],
    ['007', 7],
    ['1e3', 1000],
  ])('reads %j', (text, value) => {
    expect(parseNumber(text)).toBe(value);
  });

  it.each([
    ['1,250', 'comma'],
    ['0x10', 'needs a number'],
    ['12 euros', 'needs a number'],
    ['9007199254740993', 'more digits'],
    ['1e999', 'more digits'],
  ])('refuses %j', (text, message) => {
    expect(() => parseNumber(text)).toThrow(message);
  });
});

describe('line ends in an edit', () => {
  it('stay as they were, and new lines follow suit', () => {
    expect(keepLineEnds('a\r\nb\r\n', 'a\nb\nc\n')).toBe('a\r\nb\r\nc\r\n');
    expect(keepLineEnds('a\nb\r\nc\rd', 'a\nB\nc\nd')).toBe('a\nB\r\nc\rd');
  });

  it('never make the text differ from what the editor shows', () => {
    const textOf = (...units) => fc.string({ unit: fc.constantFrom('a', '😀', '\n', ...units) });
    fc.assert(
      fc.property(textOf('\r', '\r\n'), textOf(), (before, typed) => {
        expect(keepLineEnds(before, typed).replace(/\r\n?/g, '\n')).toBe(typed);
      }),
      { seed: 5, numRuns: 2000 },
    );
  });
});
