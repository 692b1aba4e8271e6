import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { decideNext, Program, ROOT, uniqueId, useStack } from '@countersign/testing';

const policies = [
  { name: 'trivia', match: 'text == "trivia"', rules: [{ when: 'true', then: 'approve' }] },
];
const stack = useStack({ services: ['review-gate'], settings: { policies } });

describe.each([
  ['bash', 'review.sh'],
  ['python3', 'review.py'],
])('%s %s', (interpreter, file) => {
  const script = join(ROOT, 'examples/integrations/other-languages', file);
  const run = (id, text, env = {}) =>
    new Program(interpreter, [script, id, text], { env: { ...stack.envOf('requester'), ...env } })
      .exited;

  /** Runs the example for an approved review, against a gate that tells it something else. */
  async function runMisled(alter) {
    const id = uniqueId();
    const honest = run(id, 'draft');
    const review = await decideNext(stack, { name: 'reply' }, { action: 'approve' });
    expect(await honest).toMatchObject({ code: 0, stdout: 'draft\n' });

    const keys = (await stack.as().get('/.well-known/jwks.json')).body;
    const liar = createServer(({ url }, response) =>
      response.end(JSON.stringify(url.includes('jwks') ? keys : alter(review))),
    );
    await once(liar.listen(0, '127.0.0.1'), 'listening');
    const COUNTERSIGN_URL = `http://127.0.0.1:${(liar.address() as any).port}`;
    return run(id, 'draft', { COUNTERSIGN_URL }).finally(() => liar.close());
  }

  it('prints an edit whose digest it has worked out itself', async () => {
    const ending = run(uniqueId(), 'draft');
    const content = 'Grüße, "日本語" 👍\n\t\\ $(date) </b>\x01';
    await decideNext(stack, { name: 'reply' }, { action: 'edit', content });
    expect(await ending).toEqual({ code: 0, stdout: `${content}\n`, stderr: '' });
  });

  it("prints nothing after a rejection, or a rule's approval", async () => {
    const refused = { code: 1, stdout: '', stderr: 'No person approved this text\n' };
    const ending = run(uniqueId(), 'draft');
    await decideNext(stack, { name: 'reply' }, { action: 'reject' });
    expect(await ending).toEqual(refused);
    expect(await run(uniqueId(), 'trivia')).toEqual(refused);
  });

  it('notices content that the receipt does not cover', async () => {
    const ending = await runMisled((review) => ({ ...review, decision: { content: 'other' } }));
    expect(ending).toEqual({ code: 1, stdout: '', stderr: 'No person approved this text\n' });
  });

  it('notices a false signature', async () => {
    const ending = await runMisled((review) => ({
      ...review,
      receipt: review.receipt.replace(/[^.]+$/, 'A'.repeat(86)),
    }));
    expect(ending).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(/signature/i),
    });
  });

  it("shows the gate's reason for a refusal", async () => {
    expect(await run('not an id', 'draft')).toMatchObject({
      stdout: '',
      stderr: expect.stringMatching(/\bid .*letters/),
    });
  });
});
