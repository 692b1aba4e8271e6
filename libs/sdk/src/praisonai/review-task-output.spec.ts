import { getApprovalManager, reviewTaskOutput, setApprovalManager } from '.';

const task = { name: 'draft', humanInput: true };
const answering = (answer) => ({ requestApproval: jest.fn(async () => answer) });

afterEach(() => setApprovalManager(undefined));

it.each([[{ name: 'draft' }], [{ name: 'draft', humanInput: false }]])(
  'asks nobody about %j',
  async (unreviewed) => {
    const approvalManager = answering(false);
    await expect(reviewTaskOutput(unreviewed, 'text', { approvalManager })).resolves.toEqual({
      approved: true,
    });
    expect(approvalManager.requestApproval).not.toHaveBeenCalled();
  },
);

it('throws, and does not skip the review, when there is no manager', async () => {
  await expect(reviewTaskOutput(task, 'text')).rejects.toMatchObject({
    code: 'no_approval_manager',
    message: expect.stringContaining('Task draft sets humanInput'),
  });
});

it('hands the default manager the whole output, the question and the timeout', async () => {
  const manager = answering(true);
  const output = 'x'.repeat(50_000);
  setApprovalManager(manager);

  await expect(reviewTaskOutput(task, output, { timeout: 90 })).resolves.toEqual({
    approved: true,
  });
  await reviewTaskOutput({ ...task, humanReviewPrompt: 'Safe?' }, { a: 1 });

  expect(getApprovalManager()).toBe(manager);
  expect(manager.requestApproval.mock.calls).toEqual([
    [
      {
        toolName: 'task_output:draft',
        input: { output },
        reason: 'Approve the output of task draft?',
        timeout: 90,
      },
    ],
    [{ toolName: 'task_output:draft', input: { output: { a: 1 } }, reason: 'Safe?' }],
  ]);
});

it.each([[false], ['true'], ['no'], [1], [{ approved: true }], [undefined]])(
  'takes %j for a rejection',
  async (answer) => {
    setApprovalManager(answering(true));
    await expect(
      reviewTaskOutput(task, 'text', { approvalManager: answering(answer) }),
    ).resolves.toEqual({
      approved: false,
      reason: 'a reviewer rejected this output',
    });
  },
);

it("passes on a manager's failure", async () => {
  const approvalManager = { requestApproval: () => Promise.reject(new Error('away')) };
  await expect(reviewTaskOutput(task, 'text', { approvalManager })).rejects.toThrow('away');
});
