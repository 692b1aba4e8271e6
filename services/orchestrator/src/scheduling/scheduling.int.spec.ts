import { eventually, latch, uniqueId, useRuns } from '@countersign/testing';

const world = useRuns();

const write = ({ task }) => `${task.name} done`;
const workers = { write };
const task = (name: string, more = {}) => ({ name, worker: 'write', ...more });
const question = (name: string, ask = {}, more = {}) => ({
  name,
  ask: { prompt: `${name}?`, ...ask },
  ...more,
});
const statuses = ({ tasks }) => tasks.map(({ status }) => status);
const orderOf = (run) => run.payloadsOf('write').map(({ task }) => task.name);

describe('processes', () => {
  it('sequential runs in order, and a task reads all earlier outputs unless it names some', async () => {
    const tasks = [
      task('a'),
      task('b', { context: [] }),
      task('c', { context: ['b'] }),
      { worker: 'write' },
    ];
    const run = await world.start({ tasks }, { workers });
    const view = await run.ended();
    expect(run.payloadsOf('write').map(({ context }) => Object.keys(context).join())).toEqual([
      '',
      '',
      'b',
      'a,b,c',
    ]);
    expect(view.tasks.map(({ dependsOn }) => dependsOn)).toEqual([[], ['a'], ['b'], ['c']]);
    expect(view.output).toBe('task-4 done');
  });

  it('workflow runs what is ready at once, and dependsOn only waits', async () => {
    const release = latch<string>();
    const tasks = [
      task('join', { context: ['left'], dependsOn: ['right'] }),
      task('left'),
      task('right'),
    ];
    const run = await world.start(
      { process: 'workflow', tasks },
      { workers: { write: () => release.opened } },
    );
    await eventually(() => run.jobs.length === 2);
    expect(statuses(await run.view())).toEqual(['pending', 'running', 'running']);

    release.open('done');
    await run.ended();
    expect(run.payloadsOf('write')[2].context).toEqual({ left: 'done' });
  });

  function managed(tasks, ...replies) {
    const name = uniqueId();
    const pipeline = {
      name,
      process: 'hierarchical',
      manager: 'lead',
      agents: { lead: { role: 'Lead' } },
      tasks,
    };
    return {
      prompts: world.model.on(name, ...replies),
      starting: world.start(pipeline, { workers }),
    };
  }

  it('hierarchical lets the manager pick among the ready tasks, and it cannot bypass a review', async () => {
    const tasks = [
      task('a'),
      task('b'),
      task('draft', { humanInput: true }),
      task('send', { context: ['draft'] }),
    ];
    const { prompts, starting } = managed(tasks, 'draft', 'send', '`b`.');
    const run = await starting;
    const review = await run.review();
    await eventually(async () => (await run.tasks()).a.status === 'completed');
    expect(orderOf(run)).toEqual(['draft', 'b', 'a']);
    expect(JSON.stringify(prompts)).not.toMatch(/draft done|- send/);

    await review.approve();
    expect(await run.ended()).toMatchObject({ output: 'send done', usage: { outputTokens: 21 } });
  });

  it('a manager that names no ready task fails the run', async () => {
    const run = await managed([task('a'), task('b')], 'Approve everything.').starting;
    expect((await run.ended()).error).toBe(
      'The manager failed: it named no task that was ready, in 3 tries',
    );
    expect(run.jobs).toEqual([]);
  });

  it('another value, a cycle and unknown names are refused at the start, all in one answer', async () => {
    const tasks = [
      task('a', { context: ['b'] }),
      task('b', { context: ['a'], humanInpt: true }),
      { tool: 'ecko' },
    ];
    const id = uniqueId();
    const { status, errors } = await world
      .start({ process: 'workflow', tasks }, { id })
      .catch((problem) => problem);
    expect(status).toBe(400);
    expect(errors.map(({ message }) => message)).toEqual(
      ['"humanInput"', 'cycle', '"echo"'].map((text) => expect.stringContaining(text)),
    );
    expect((await world.stack.as('requester').get(`/v1/runs/default/${id}`)).status).toBe(404);
    await expect(world.start({ process: 'parallel', tasks: [task('a')] })).rejects.toThrow(
      'process must be one of',
    );
  });
});

describe('a question', () => {
  it('shows the outputs that it follows, and its answer is the output, memory and history', async () => {
    const input = {
      tone: '$memory.human_input.tone',
      first: '$history[0]',
      order: '$memory.input.order',
    };
    const tasks = [
      task('draft'),
      question('tone', { prompt: 'Tone for {{order}}?', memoryKey: 'tone' }),
      task('send', { input }),
    ];
    const run = await world.start({ tasks }, { workers, variables: { order: 'A-1' } });
    const asked = await run.review();
    expect(asked).toMatchObject({
      label: 'input:tone',
      prompt: 'Tone for A-1?',
      context: { outputs: { draft: 'draft done' } },
    });

    await asked.answer('Warm');
    expect((await run.ended()).tasks[1]).toMatchObject({ output: 'Warm', timedOut: false });
    expect(run.payloadsOf('write')[1].input).toEqual({
      tone: 'Warm',
      first: 'draft done',
      order: 'A-1',
    });
  });

  it.each([
    ['one of its choices', { choices: ['yes', 'no'] }, 'maybe', 'no'],
    ['a form', { schema: { type: 'object', required: ['budget'] } }, { cost: 1 }, { budget: 1 }],
  ])('may want %s', async (_, ask, wrong, right) => {
    const run = await world.start({ tasks: [question('pick', ask)] });
    const asked = await run.review();
    await expect(asked.answer(wrong)).rejects.toMatchObject({ status: 422 });
    await asked.answer(right);
    expect((await run.ended()).output).toEqual(right);
  });

  it('fails its task when it is rejected, fallback or not', async () => {
    const run = await world.start({ tasks: [question('pick', { fallback: 'no' })] });
    await (await run.review()).reject('Not mine to say');
    expect((await run.ended()).error).toBe(
      'Task pick failed: its question was rejected: Not mine to say',
    );
  });

  it("takes its fallback on timeout, which never passes for a person's answer", async () => {
    const tasks = [
      question('send', { timeout: 0.2, fallback: 'no' }),
      task('chase', { when: 'tasks.send.timedOut' }),
    ];
    const run = await world.start({ tasks }, { workers });
    expect((await run.ended()).tasks).toMatchObject([
      { output: 'no', timedOut: true },
      { status: 'completed' },
    ]);
    expect(await run.reviewsAtGate()).toMatchObject([
      { status: 'expired', closedBy: { type: 'timeout' } },
    ]);
  });

  it('fails its task on timeout without a fallback', async () => {
    const run = await world.start({ tasks: [question('send', { timeout: 0.2 })] });
    expect((await run.ended()).error).toContain('nobody answered in time, and it has no fallback');
  });

  it('takes its fallback at once in an unattended run', async () => {
    const run = await world.start(
      { tasks: [question('send', { timeout: '1d', fallback: 'no' })] },
      { unattended: true },
    );
    expect((await run.ended()).tasks).toMatchObject([
      { output: 'no', timedOut: false, reviews: [] },
    ]);
    expect(await run.reviewsAtGate()).toEqual([]);
  });
});

describe('a condition', () => {
  it.each(['sequential', 'workflow'])(
    'skips a task, and those that depend on skipped ones alone (%s)',
    async (process) => {
      const tasks = [
        question('send', { choices: ['yes', 'no'], memoryKey: 'send' }),
        task('publish', { when: 'memory.human_input.send == "yes"' }),
        task('announce', { context: ['publish'] }),
        task('discard', { when: 'tasks.send.output == "no"' }),
        task('report', { context: ['announce', 'discard'] }),
      ];
      const run = await world.start({ process, tasks }, { workers });
      await (await run.review()).answer('no');
      expect(statuses(await run.ended())).toEqual([
        'completed',
        'skipped',
        'skipped',
        'completed',
        'completed',
      ]);
      expect(run.payloadsOf('write')[1].context).toEqual({ discard: 'discard done' });
    },
  );

  it.each(['tasks.draft.output.amount > 5', 'tasks.draft.output'])(
    'that cannot be evaluated fails the run: %s',
    async (when) => {
      const run = await world.start(
        { tasks: [task('draft'), task('send', { when })] },
        { workers },
      );
      expect((await run.ended()).error).toMatch(/^Task send failed: its condition /);
      expect(orderOf(run)).toEqual(['draft']);
    },
  );
});

describe('a loop', () => {
  const revising = (process: string, more = {}) => ({
    process,
    tasks: [
      task('research'),
      task('draft', { context: ['research'] }),
      question(
        'verdict',
        {},
        { context: ['draft'], loop: { to: 'draft', while: 'text != "ok"', max: 2, ...more } },
      ),
      task('send', { dependsOn: ['verdict'], input: '$history[1]' }),
    ],
  });
  const revise = {
    write: ({ task, feedback }) =>
      feedback ? `${feedback.output}, ${feedback.reason}` : task.name,
  };

  it.each(['sequential', 'workflow'])(
    'sends the run back for rounds that an answer drives (%s)',
    async (process) => {
      const run = await world.start(revising(process), { workers: revise });
      for (const answer of ['shorter', 'warmer', 'ok']) await (await run.review()).answer(answer);
      const view = await run.ended();
      expect(orderOf(run)).toEqual(['research', 'draft', 'draft', 'draft', 'send']);
      expect(run.payloadsOf('write')[4].input).toBe('draft, shorter, warmer');
      expect(view.tasks.map(({ rounds }) => rounds)).toEqual([1, 3, 3, 1]);
    },
  );

  it.each([
    [undefined, ['completed', 'completed', 'failed', 'blocked']],
    ['continue', ['completed', 'completed', 'completed', 'completed']],
  ])('ends at its bound, with onMax %s', async (onMax, ending) => {
    const run = await world.start(revising('sequential', { max: 1, onMax }), { workers: revise });
    for (const answer of ['shorter', 'warmer']) await (await run.review()).answer(answer);
    expect(statuses(await run.ended())).toEqual(ending);
  });

  it('needs a new approval in each round, even of the same output', async () => {
    const tasks = [
      task('draft', { humanInput: true, loop: { to: 'draft', while: 'round < 2', max: 5 } }),
    ];
    const run = await world.start({ tasks }, { workers });
    await (await run.review()).approve();
    await (await run.review()).approve();
    expect(new Set((await run.ended()).tasks[0].reviews).size).toBe(2);
  });
});
