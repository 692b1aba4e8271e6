import { compileExpression, expressionFault } from './expression';

const evaluate = (source: string, content: unknown) =>
  compileExpression(source, ['content']).evaluate({ content });

describe('a CEL expression', () => {
  it.each([
    ['content.amount > 100', { amount: 100.5 }, true],
    ['content.amount == 20 && content.amount in [10, 20]', { amount: 20 }, true],
    ['content.amount * 2 + 1', { amount: 1.5 }, 4],
    ['content.amount / 2', { amount: 5 }, 2.5],
    ['content.amount % 2 == 1', { amount: 5 }, true],
    ['content.items[content.at]', { items: ['a', 'b'], at: 1 }, 'b'],
    ['has(content.note) && "note" in content', { note: null }, true],
    ['content.lowerAscii().matches("^re.*d$")', 'REFUND', true],
    ['{"ok": size(content) > 3, "n": [size(content)]}', 'ab', { ok: false, n: [2] }],
    ['content.all(item, item.n < 3)', [{ n: 1 }, { n: 2 }], true],
    ['type(content) == string', 'a', true],
    ['content.constructor', { constructor: 7 }, 7],
    ['content == true', { $typeName: 'google.protobuf.BoolValue', value: true }, false],
  ])('evaluates %s', (source, content, expected) => {
    expect(evaluate(source, content)).toEqual(expected);
  });

  it.each([
    ['content.amount >', /^is not valid CEL: at 1:\d+/],
    ['contnet.amount > 1', /"contnet", which is not a variable; did you mean "content"/],
    ['content.startswith("a")', /"startswith", which is not a function; did you mean "startsWith"/],
  ])('refuses to compile %s', (source, message) => {
    expect(expressionFault(source, ['content'])).toMatch(message);
  });

  it.each([
    ['content.amount > 1', {}, 'field not found: amount'],
    ['content.amount > 1', { amount: 'secret' }, 'no matching overload'],
    ['double(content) > 1', 'secret', 'not a finite number'],
    ['int(content) > 1', 'secret', 'a value that it cannot use'],
    ['{"a": 1}[content] > 1', 'secret', 'field not found'],
    ['content / 0 > 1', 0, 'not a finite number'],
  ])('fails on %s without quoting the content', (source, content, cause) => {
    expect(() => evaluate(source, content)).toThrow(cause);
    expect(() => evaluate(source, content)).not.toThrow('secret');
  });

  it('takes nothing but true or false for a condition', () => {
    const condition = compileExpression('content', ['content']);
    expect(() => condition.holds({ content: 'true' })).toThrow('neither true nor false');
  });

  it('lists what it reads, without the variables of its loops', () => {
    const source = 'tasks["a-b"].output.exists(x, x == history[0]) || has(tasks.c) || tasks[key]';
    expect(compileExpression(source, ['tasks', 'history', 'key']).references).toEqual([
      ['tasks', 'a-b', 'output'],
      ['history', 0],
      ['tasks', 'c'],
      ['tasks'],
      ['key'],
    ]);
  });

  it('gives up on loops that would run for hours, and works afterwards', () => {
    const source = 'content.all(a, content.all(b, content.all(c, content.all(d, true))))';
    expect(() => evaluate(source, Array(1000).fill(0))).toThrow('took more than');
    expect(evaluate(source, [0])).toBe(true);
  });
});
