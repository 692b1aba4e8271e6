import { decideNext, nextReview, useStack } from '@countersign/testing';
import {
  Countersign,
  CountersignApprovalManager,
  reviewTaskOutput,
  reviewUntilApproved,
  verifyReceipt,
} from '..';
import { clientsOf, failureOf, httpOf } from '../clients.fixture';

const policies = [
  { name: 'trivia', match: 'review.name == "trivia"', rules: [{ when: 'true', then: 'approve' }] },
];
const stack = useStack({ services: ['review-gate'], settings: { policies } });

const draft = { name: 'refund', content: { order: 'A-1042', amount: 120 } };
const approve = { action: 'approve' };
const reject = (reason?) => ({ action: 'reject', reason });

describe('the client', () => {
  it('releases the edit, with a receipt that fits the edit and not the draft', async () => {
    const { requester, namespace } = clientsOf(stack);
    const waiting = requester.review(draft);
    const edit = { order: 'A-1042', amount: 80 };
    await decideNext(stack, { namespace }, { action: 'edit', content: edit });

    const { id, receipt, ...outcome } = await waiting;
    expect(outcome).toMatchObject({
      released: true,
      status: 'approved',
      content: edit,
      decision: { edited: true },
    });
    await expect(
      requester.verifyReceipt(receipt, edit, { id, maxAge: '1h' }),
    ).resolves.toMatchObject({ approvers: ['reviewer'] });
    await expect(verifyReceipt(receipt, draft.content, { url: stack.url })).rejects.toMatchObject({
      code: 'receipt_wrong_content',
    });
  });

  it('hands back no content after a rejection, a cancellation or an expiry', async () => {
    const { requester, reviewer } = clientsOf(stack);
    await reviewer.decide(await requester.request({ ...draft, id: 'a' }), {
      action: 'reject',
      reason: 'Too much',
    });
    await requester.cancel(await requester.request({ ...draft, id: 'b' }), { reason: 'Paid' });
    await requester.request({ ...draft, id: 'c', timeout: 1 });

    const outcomes = await Promise.all(['a', 'b', 'c'].map((id) => requester.wait(id)));
    expect(outcomes).toMatchObject([
      { released: false, status: 'rejected', reason: 'Too much' },
      { released: false, status: 'cancelled', reason: 'Paid' },
      { released: false, status: 'expired' },
    ]);
    expect(JSON.stringify(outcomes)).not.toContain('A-1042');
  });

  it('releases an answer that is falsy', async () => {
    const { requester, namespace } = clientsOf(stack);
    const waiting = requester.review({ name: 'send', kind: 'input', schema: { type: 'boolean' } });
    await decideNext(stack, { namespace }, { action: 'answer', content: false });
    await expect(waiting).resolves.toMatchObject({
      released: true,
      status: 'answered',
      content: false,
    });
  });

  it("does not take a rule's approval for a person's", async () => {
    const { requester } = clientsOf(stack);
    const { receipt, content } = await requester.review({ name: 'trivia', content: 1 });
    await expect(requester.verifyReceipt(receipt, content)).rejects.toMatchObject({
      code: 'receipt_wrong_decider',
    });
    await expect(
      requester.verifyReceipt(receipt, content, { by: ['rule'] }),
    ).resolves.toMatchObject({ policy: 'trivia' });
  });

  it('lists across pages', async () => {
    const { requester, reviewer, namespace } = clientsOf(stack);
    for (const id of ['a', 'b', 'c']) await requester.request({ ...draft, id });
    const ids = [];
    for await (const { id } of reviewer.list({ namespace, status: 'pending', limit: 2 }))
      ids.push(id);
    expect(ids).toEqual(['a', 'b', 'c']);
  });

  it('gives each refusal a code', async () => {
    const { requester, as } = clientsOf(stack);
    await requester.request({ ...draft, id: 'taken' });
    const failures = await Promise.all(
      [
        requester.review({ ...draft, id: 'taken', content: 'other' }),
        as('requester-2').review({ ...draft, id: 'taken' }),
        requester.review({ ...draft, requirePersn: true } as any),
        requester.wait('unknown'),
        requester.wait('../runs'),
        new Countersign({ ...httpOf(stack), token: 'wrong' }).review(draft),
      ].map(failureOf),
    );
    expect(failures).toMatchObject([
      { code: 'id_taken', status: 409 },
      { code: 'id_taken', status: 409 },
      { status: 400, message: expect.stringContaining('requirePerson') },
      { code: 'not_found', status: 404 },
      { code: 'invalid' },
      { name: 'CountersignError', status: 401 },
    ]);
  });

  it('leaves an aborted review open, for a restarted caller to resume by its id', async () => {
    const { requester, as, namespace } = clientsOf(stack);
    const abort = new AbortController();
    const first = failureOf(requester.review({ ...draft, id: 'r' }, { signal: abort.signal }));
    await nextReview(stack, { namespace });
    abort.abort();
    expect(await first).toMatchObject({ name: 'AbortError' });

    await decideNext(stack, { namespace }, approve);
    await expect(as('requester').review({ ...draft, id: 'r' })).resolves.toMatchObject({
      content: draft.content,
    });
  });
});

describe('the redraft loop', () => {
  const counting = () => jest.fn((feedback) => `draft ${feedback?.attempt ?? 1}`);

  it('hands each redraft the exact reason and the rejected draft, and says which attempt is the last', async () => {
    const { requester, namespace } = clientsOf(stack);
    const write = counting();
    const waiting = reviewUntilApproved(requester, { name: 'reply' }, write);
    const first = await decideNext(stack, { namespace }, reject(' Say "sorry". '));
    const second = await decideNext(stack, { namespace }, reject());
    const third = await decideNext(stack, { namespace }, approve);

    await expect(waiting).resolves.toMatchObject({ content: 'draft 3', attempts: 3 });
    expect(write.mock.calls).toEqual([
      [undefined],
      [{ attempt: 2, reason: ' Say "sorry". ', rejected: 'draft 1' }],
      [{ attempt: 3, reason: 'a reviewer rejected this output', rejected: 'draft 2' }],
    ]);
    expect(second).toMatchObject({ revises: first.id, prompt: 'Approve the output of reply?' });
    expect(third).toMatchObject({
      revises: second.id,
      prompt: expect.stringContaining('last attempt'),
    });
  });

  it.each([
    ['the attempts are spent', 1, reject('Wrong'), 'attempts_spent'],
    ['a rejection is final', 3, { ...reject('Wrong'), final: true }, 'stopped'],
  ])('fails with the last reason when %s', async (_, maxAttempts, decision, code) => {
    const { requester, namespace } = clientsOf(stack);
    const write = counting();
    const failure = failureOf(
      reviewUntilApproved(requester, { name: 'reply' }, write, { maxAttempts }),
    );
    await decideNext(stack, { namespace }, decision);

    expect(await failure).toMatchObject({
      code,
      message: expect.stringMatching(/: Wrong$/),
      outcome: { released: false },
    });
    expect(write).toHaveBeenCalledTimes(1);
  });

  it('resumes after a restart without drafting again', async () => {
    const { requester, namespace } = clientsOf(stack);
    const request = { id: 'reply', name: 'reply' };
    const abort = new AbortController();
    const stopped = failureOf(
      reviewUntilApproved(requester, request, counting(), { signal: abort.signal }),
    );
    await decideNext(stack, { namespace }, reject('Again'));
    await nextReview(stack, { namespace });
    abort.abort();
    await stopped;

    const write = counting();
    await decideNext(stack, { namespace }, approve);
    await expect(reviewUntilApproved(requester, request, write)).resolves.toMatchObject({
      id: 'reply-2',
      content: 'draft 2',
    });
    expect(write).not.toHaveBeenCalled();
  });
});

describe("PraisonAI's approval manager", () => {
  const task = { name: 'trivia', humanInput: true };

  it('asks a person about the whole output even where a rule would approve, and carries the reason', async () => {
    const { requester, namespace } = clientsOf(stack);
    const output = 'x'.repeat(10_000);
    const waiting = reviewTaskOutput(task, output, {
      approvalManager: new CountersignApprovalManager(requester),
    });
    const review = await decideNext(stack, { namespace }, reject('Too long'));

    expect(review).toMatchObject({
      label: 'task_output:trivia',
      content: output,
      requirePerson: true,
    });
    await expect(waiting).resolves.toEqual({
      approved: false,
      reason: 'Too long',
      receipt: review.receipt,
    });
  });

  it('returns an edit to a caller that asks for edits', async () => {
    const { requester, namespace } = clientsOf(stack);
    const approvalManager = new CountersignApprovalManager(requester);
    const waiting = reviewTaskOutput(task, 'draft', { approvalManager, allowEdit: true });
    await decideNext(stack, { namespace }, { action: 'edit', content: 'edit' });
    await expect(waiting).resolves.toMatchObject({ approved: true, output: 'edit' });
  });

  it('offers no edit through a boolean, and warns of an output that may have been cut', async () => {
    const { requester, namespace } = clientsOf(stack);
    const input = { output: 'x'.repeat(4000) };
    const waiting = new CountersignApprovalManager(requester).requestApproval({
      toolName: 'task_output:draft',
      input,
      reason: 'Safe?',
    });

    await expect(
      decideNext(stack, { namespace }, { action: 'edit', content: 'edit' }),
    ).rejects.toThrow('refused');
    const review = await decideNext(stack, { namespace }, approve);
    expect(review.prompt).toMatch(/^Safe\?\n\n.*may have cut it/);
    await expect(waiting).resolves.toBe(true);
  });

  it('counts its timeout in seconds, and then says no', async () => {
    const { requester, namespace } = clientsOf(stack);
    const manager = new CountersignApprovalManager(requester);
    await expect(
      manager.requestApproval({ toolName: 'delete', input: { path: 'a' }, timeout: 1 }),
    ).resolves.toBe(false);

    const [review] = (await stack.as('auditor').get(`/v1/reviews?namespace=${namespace}`)).body
      .items;
    expect(review).toMatchObject({ label: 'tool_call:delete', status: 'expired' });
    expect(Date.parse(review.deadline) - Date.parse(review.openedAt)).toBe(1000);
  });
});

it('waits through SIGKILL of the gate and of the broker', async () => {
  const { requester, reviewer, namespace } = clientsOf(stack);
  const waiting = requester.review({ ...draft, id: 'r' });
  await nextReview(stack, { namespace });

  const gate = stack.replicaOf('review-gate');
  await gate.kill();
  await gate.start();
  await stack.broker.kill();
  await stack.broker.start();

  await reviewer.decide('r', { action: 'approve' });
  await expect(waiting).resolves.toMatchObject({ released: true, content: draft.content });
});
