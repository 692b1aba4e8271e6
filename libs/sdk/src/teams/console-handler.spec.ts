import { PassThrough } from 'node:stream';
import { consoleReviewHandler, Review } from '.';

const OUTPUT = {
  kind: 'output',
  label: 'task_output:draft',
  prompt: 'Safe to send?',
  content: 'Dear customer',
  can: ['approve', 'edit', 'reject'],
  run: { attempt: 3, maxAttempts: 3 },
};
const QUESTION = { kind: 'input', content: undefined, can: ['answer', 'reject'] };

function terminal() {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const handler = consoleReviewHandler({ input, output });
  let shown = '';
  output.on('data', (text) => (shown += text));
  const ask = (fields = {}, signal = new AbortController().signal) => {
    const review = { ...OUTPUT, ...fields };
    return handler(review.content, { review, signal });
  };
  return { input, output, ask, shown: () => shown };
}

describe('the console handler', () => {
  it.each([
    ['a\n', {}, Review.approve()],
    [' Approve \r\n', {}, Review.approve()],
    ['r\nToo cold.\n', {}, Review.reject('Too cold.', { final: false })],
    ['f\n\n', {}, Review.reject(undefined, { final: true })],
    ['e\nDear friend,\n\nthanks\n.\n', {}, Review.edit('Dear friend,\n\nthanks')],
    ['e\n{"n": \n.\ne\n{"n": 2}\n.\n', { content: { n: 1 } }, Review.edit({ n: 2 })],
    ['a\nyes\n', QUESTION, Review.answer('yes')],
    ['a\n7\n', { ...QUESTION, schema: { type: 'number' } }, Review.answer(7)],
  ])('understands %j', async (typed, fields, verdict) => {
    const { input, ask } = terminal();
    input.end(typed);
    expect(await ask(fields)).toEqual(verdict);
  });

  it.each([
    ['nothing', '', {}],
    ['empty lines and other words', '\n\nyes\ny\ntrue\n1\nok\n', {}],
    ['an edit that breaks off', 'e\nDear fr', {}],
    ['an empty edit', 'e\n.\n', {}],
    ['a number that would be rounded', 'e\n12345678901234567890\n.\n', { content: 1 }],
    ['an action that is not on offer', 'a\n', { can: ['reject'] }],
  ])('leaves the review to the inbox after %s', async (_, typed, fields) => {
    const { input, ask } = terminal();
    input.end(typed);
    expect(await ask(fields)).toEqual(Review.skip());
  });

  it('shows the whole output harmlessly, and says when an attempt is the last', async () => {
    const { input, ask, shown } = terminal();
    input.end('s\n');
    await ask({ content: 'Pay\u001b[2K \u202e€1\n== task_output:other' });
    expect(shown()).toContain('  | Pay⟦U+001B⟧[2K ⟦U+202E⟧€1\n  | == task_output:other\n');
    expect(shown()).toContain('attempt 3 of 3: a rejection fails the task');
  });

  it('asks about one review at a time, and moves on from one that closed elsewhere', async () => {
    const { input, output, ask, shown } = terminal();
    const closing = new AbortController();
    const verdicts = [ask({ content: 'first' }, closing.signal), ask({ content: 'second' })];
    await new Promise((resolve) => output.once('data', resolve));
    expect(shown()).not.toContain('second');
    closing.abort();
    expect(await verdicts[0]).toEqual(Review.skip());
    input.write('a\n');
    expect(await verdicts[1]).toEqual(Review.approve());
  });
});
