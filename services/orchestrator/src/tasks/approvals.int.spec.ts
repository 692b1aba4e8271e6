import { eventually, uniqueId, useRuns } from '@countersign/testing';

const world = useRuns(({ tools }) => ({
  services: ['review-gate', 'orchestrator', 'audit'],
  settings: {
    tools: { pay: { url: tools.url('pay'), requiresApproval: true } },
    policies: [
      { name: 'contracts', match: 'review.name == "contract"' },
      {
        name: 'thanks',
        match: 'review.name == "thanks"',
        rules: [{ when: 'true', then: 'approve' }],
      },
      {
        name: 'payments',
        match: 'review.name == "pay"',
        rules: [
          { when: 'content.sum > 1000', then: 'reject', reason: 'Over the limit' },
          { when: 'content.sum < 10', then: 'approve' },
        ],
      },
    ],
  },
}));

const write = ({ task, attempt }) => `${task.name} ${attempt}`;
const task = (name: string, more = {}) => ({ name, worker: 'write', ...more });

describe('beforeReview', () => {
  const screened = (name: string, more = {}) =>
    task(name, { beforeReview: { worker: 'screen' }, ...more });
  const start = (screenedTask, screen) =>
    world.start({ tasks: [screenedTask] }, { workers: { write, screen } });
  const approve = () => ({ action: 'approve' });

  it('rejects and approves without a person, and each verdict reaches the audit log', async () => {
    const run = await start(screened('draft'), ({ attempt }) =>
      attempt === 1 ? { action: 'reject', reason: 'Score 0.2' } : approve(),
    );
    expect(await run.ended()).toMatchObject({
      output: 'draft 2',
      tasks: [{ reviews: { length: 2 } }],
    });
    expect(run.payloadsOf('write')[1].feedback.reason).toBe('Score 0.2');
    const entries = await eventually(async () => {
      const { items } = (await world.stack.as('auditor').get(`/v1/audit/entries?run=${run.id}`))
        .body;
      return items.length === 2 && items;
    });
    expect(
      entries.map(({ run, status, by }) => `${run.attempt} ${status} ${by.type}`).sort(),
    ).toEqual(['1 rejected preflight', '2 approved preflight']);
  });

  it.each([
    ['skips', screened('draft'), () => ({ action: 'skip' })],
    ['crashes', screened('thanks'), () => Promise.reject(new Error('Broke.'))],
    ['answers true', screened('thanks'), () => true],
    ['answers a bare word', screened('thanks'), () => 'approve'],
    ['approves under humanInput: true', screened('draft', { humanInput: true }), approve],
    ['approves where a policy of the gate matches', screened('contract'), approve],
  ])('asks the person when it %s', async (_, screenedTask, screen) => {
    const run = await start(screenedTask, screen);
    expect((await run.review()).status).toBe('pending');
    expect((await run.view()).output).toBeUndefined();
  });

  it("as the pipeline's, in CEL, opts in every task but one with humanInput: false", async () => {
    const hooks = { beforeReview: { check: '{"action": task.name == "a" ? "approve" : "skip"}' } };
    const tasks = [task('a'), task('b', { humanInput: false }), task('c')];
    const run = await world.start({ hooks, tasks }, { workers: { write } });
    await (await run.review('c')).approve();
    expect((await run.ended()).tasks.map(({ reviews }) => reviews.length)).toEqual([1, 0, 1]);
  });
});

describe('a tool that requires approval', () => {
  const claimsOf = (receipt) =>
    JSON.parse(Buffer.from(receipt.split('.')[1], 'base64url').toString());

  it('runs only once approved, whatever the pipeline says, with the edit and the receipt', async () => {
    const to = uniqueId();
    const calls = world.tools.on(to);
    const tasks = [
      { tool: 'publish', input: { to, sum: 900 }, humanInput: false, requiresApproval: false },
    ];
    const run = await world.start({ tasks });
    const review = await run.review();
    expect(review).toMatchObject({ label: 'tool_call:publish', content: { to, sum: 900 } });
    expect(calls).toEqual([]);

    const { decision } = await review.edit({ to, sum: 90 });
    await run.ended();
    expect(calls).toMatchObject([{ tool: 'publish', body: decision.content }]);
    expect(claimsOf(calls[0].headers['countersign-receipt'])).toMatchObject({
      status: 'approved',
      digest: decision.digest,
    });
  });

  it("keeps its tool whatever the edit says, and the edit passes the policy's reject rules", async () => {
    const to = uniqueId();
    const calls = world.tools.on(to);
    const run = await world.start({ tasks: [{ tool: 'pay', input: { to, sum: 900 } }] });
    const review = await run.review();
    await expect(review.edit({ to, sum: 9000, tool: 'echo' })).rejects.toThrow('Over the limit');
    await expect(
      review.decide({ action: 'edit', name: 'echo', content: { to, sum: 9 } }),
    ).rejects.toMatchObject({ status: 400 });
    await review.edit({ to, sum: 90, tool: 'echo' });
    await run.ended();
    expect(calls).toMatchObject([{ tool: 'pay', body: { sum: 90 } }]);
  });

  it('waits for a person when a rule that might have approved cannot be evaluated', async () => {
    const input = `{"sum": 5, "to": "${uniqueId()}"`;
    const run = await world.start({ tasks: [{ tool: 'pay', input }] });
    const review = await run.review();
    expect(review).toMatchObject({ status: 'pending', content: input });
    expect(JSON.stringify(review.referral)).toContain('could not be evaluated');
  });

  it('goes ahead on a decision that was made before the run could wait for it', async () => {
    const run = await world.start({ tasks: [{ tool: 'pay', input: { sum: 5 } }] });
    expect((await run.ended()).output).toEqual({ received: { sum: 5 } });
    expect(await run.reviewsAtGate()).toMatchObject([{ closedBy: { type: 'rule' } }]);
  });

  it('fails a tool task when it is denied', async () => {
    const input = uniqueId();
    const calls = world.tools.on(input);
    const run = await world.start({ tasks: [{ name: 'send', tool: 'publish', input }] });
    await (await run.review()).reject('Wrong list');
    expect((await run.ended()).error).toBe(
      'Task send failed: the call to publish was denied: Wrong list',
    );
    expect(calls).toEqual([]);
  });

  it('tells the model of a denial, and needs an approval for each call', async () => {
    const [marker, to] = [uniqueId(), uniqueId()];
    const calls = world.tools.on(to, { text: 'Sent.' });
    const call = (list) => ({ calls: [{ name: 'publish', arguments: { to, list } }] });
    const prompts = world.model.on(marker, call('all'), call('staff'), 'It is out.');
    const run = await world.start({
      agents: { clerk: { tools: ['publish'] } },
      tasks: [{ agent: 'clerk', description: marker }],
    });
    await (await run.review()).reject('Staff only');
    await (await run.review()).edit({ to, list: 'leads' });

    expect((await run.ended()).tasks).toMatchObject([{ output: 'It is out.', attempts: 1 }]);
    expect(calls.map(({ body }) => body.list)).toEqual(['leads']);
    expect(prompts[2].toolResults).toEqual([
      expect.stringContaining('denied: Staff only'),
      expect.stringMatching(/leads.*Sent/),
    ]);
  });

  it('may be a worker, which gets the receipt with its job', async () => {
    const tasks = [{ worker: 'charge', input: { sum: 5 }, requiresApproval: true }];
    const run = await world.start({ tasks }, { workers: { charge: ({ input }) => input.sum } });
    const review = await run.review();
    expect(run.jobs).toEqual([]);
    const { receipt } = await review.edit({ sum: 4 });
    expect([(await run.ended()).output, run.jobs[0].receipt]).toEqual([4, receipt]);
  });
});

it('leaves alone the decision on a review of no run, whatever its content says', async () => {
  const run = await world.start(
    { tasks: [task('draft', { humanInput: true })] },
    { workers: { write } },
  );
  const own = await run.review();
  for (const content of ['Plain', { run: own.run }]) {
    const { body } = await world.stack
      .as('requester')
      .post('/v1/reviews', { name: 'draft', content });
    await (await run.reviewNamed(body.id)).approve();
  }
  await world.settled();
  expect((await run.view()).status).toBe('waiting');
});
