import { eventually, uniqueId, useStack } from '@countersign/testing';
import { decide, pathOf, principals } from '../gate.fixture';

const policies = [{ name: 'lenient', rules: [{ when: 'true', then: 'approve' }] }];
const stack = useStack({ services: ['review-gate'], settings: { principals, policies } });
const URL = '/v1/compat/praisonai/default';

/** What the Python client posts. */
const outputReview = (output: string) => ({
  request_id: uniqueId(),
  tool_name: 'task_output:draft',
  arguments: { output },
  risk_level: 'high',
  agent_name: 'writer',
  session_id: null,
  context: { kind: 'task_output_review', prompt: 'Safe to send?' },
});

async function ask(body: any, headers = {}) {
  const { body: reply } = await stack.as('billing').post(URL, body, headers);
  const path = pathOf({ id: body.request_id });
  const poll = async () =>
    (await stack.as('billing').get(`${URL}/${encodeURIComponent(body.request_id)}`)).body;
  return { reply, path, poll, review: (await stack.as('legal-1').get(path)).body };
}

describe("PraisonAI's webhook protocol", () => {
  it('says nothing of approval until a person has decided, and offers no edit', async () => {
    const asked = await ask(outputReview('Dear customer'));
    expect([asked.reply, await asked.poll()]).toEqual([
      { status: 'pending' },
      { status: 'pending' },
    ]);
    expect(asked.review).toMatchObject({
      label: 'task_output:draft',
      prompt: 'Safe to send?',
      content: 'Dear customer',
      allow: ['approve', 'reject'],
      timeout: 290,
    });
    await decide(stack.as('legal-1'), asked, 'approve', { reason: 'Fine' });
    expect(await asked.poll()).toMatchObject({
      approved: true,
      reason: 'Fine',
      approver: 'legal-1',
    });
  });

  it('denies a tool call that is rejected, cancelled or left to expire', async () => {
    const call = () => ({
      request_id: uniqueId(),
      tool_name: 'delete_file',
      arguments: { path: 'a' },
      context: {},
    });
    const all = [
      await ask(call()),
      await ask(call()),
      await ask(call(), { 'countersign-timeout': '50ms' }),
    ];
    expect(all[0].review).toMatchObject({ label: 'tool_call:delete_file', content: { path: 'a' } });
    await decide(stack.as('legal-1'), all[0], 'reject');
    await stack.as('admin').post(`${all[1].path}/cancel`);
    await eventually(async () => (await all[2].poll()).status === 'expired');
    for (const { poll } of all) {
      expect(await poll()).toMatchObject({
        approved: false,
        reason: expect.any(String),
        approver: expect.any(String),
      });
    }
  });

  it('warns the reviewer of an output of exactly 4,000 characters, as Python counts them', async () => {
    expect((await ask(outputReview('😀'.repeat(4000)))).review.prompt).toMatch(/may have been cut/);
    expect((await ask(outputReview('😀'.repeat(2000)))).review.prompt).toBe('Safe to send?');
  });

  it('takes a request id of any text', async () => {
    const { poll } = await ask({ ...outputReview('x'), request_id: 'run 7: draft.1' });
    expect(await poll()).toEqual({ status: 'pending' });
  });

  it('answers every error with a denial in plain JSON', async () => {
    const { review } = await ask(outputReview('x'));
    const answers = [
      await stack.as().post(URL, outputReview('x')),
      await stack.as('legal-1').post(URL, outputReview('x')),
      await stack.as('billing').post(URL, '{"arguments": NaN}'),
      await stack.as('billing').post(URL, outputReview('x'), { 'countersign-timeout': 'soon' }),
      await stack.as('billing').get(`${URL}/never-was`),
      await stack.as('author').get(`${URL}/${review.id}`),
    ];
    expect(answers.map(({ status }) => status)).toEqual([401, 403, 400, 400, 404, 404]);
    for (const { headers, body } of answers) {
      expect(headers.get('content-type')).toMatch(/^application\/json/);
      expect(body).toMatchObject({ approved: false, reason: expect.any(String) });
    }
  });
});
