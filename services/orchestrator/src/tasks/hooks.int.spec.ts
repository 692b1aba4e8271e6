import { eventually, latch, uniqueId, useRuns } from '@countersign/testing';

const world = useRuns();

const write = ({ task, attempt }) => `${task.name} ${attempt}`;
const task = (name: string, more = {}) => ({ name, worker: 'write', ...more });
const crash = () => Promise.reject(new Error('a-private-message'));
const pass = () => true;

describe('checks and hooks', () => {
  it('run in their order, and nobody is asked about what a check refused', async () => {
    const marker = uniqueId();
    world.model.on(marker, '{}', ...[2, 3, 4, 5].map((n) => `{"n":${n}}`));
    const named = (...names) => Object.fromEntries(names.map((worker) => [worker, { worker }]));
    const pipeline = {
      hooks: named('onTaskStart', 'completionChecker', 'beforeReview', 'onTaskComplete'),
      agents: { clerk: { guardrails: [{ worker: 'agentGuard' }] } },
      tasks: [
        {
          agent: 'clerk',
          description: marker,
          outputSchema: { type: 'object', required: ['n'] },
          guardrails: [{ worker: 'taskGuard' }],
          maxAttempts: 5,
          ...named('onComplete'),
        },
      ],
    };
    const above =
      (least: number) =>
      ({ output }) =>
        output.n > least;
    const run = await world.start(pipeline, {
      workers: {
        onTaskStart: pass,
        completionChecker: above(2),
        agentGuard: above(3),
        taskGuard: above(4),
        beforeReview: () => ({ action: 'skip' }),
        onComplete: pass,
        onTaskComplete: pass,
      },
    });
    const order = () => run.jobs.map(({ worker, payload }) => `${payload.attempt} ${worker}`);
    const review = await run.review();
    expect(order()).toEqual([
      '1 onTaskStart',
      '2 completionChecker',
      ...['3 completionChecker', '3 agentGuard'],
      ...['4 completionChecker', '4 agentGuard', '4 taskGuard'],
      ...['5 completionChecker', '5 agentGuard', '5 taskGuard', '5 beforeReview'],
    ]);
    expect(review.checks).toEqual([
      'outputSchema',
      'completionChecker completionChecker',
      'guardrail agentGuard',
      'guardrail taskGuard',
    ]);

    await review.edit({ n: 6 });
    await run.ended();
    expect(order().slice(11)).toEqual(['5 onComplete', '5 onTaskComplete']);
    expect(run.payloadsOf('onComplete')).toMatchObject([{ output: { n: 6 }, text: '{"n":6}' }]);
    expect(await run.reviewsAtGate()).toHaveLength(1);
  });

  it("feed a refusal back with the answer's reason, or else the check's own", async () => {
    const marker = uniqueId();
    const asked = world.tools.on(
      marker,
      { json: { ok: false, reason: 'From the tool' } },
      { json: { ok: true } },
    );
    const guardrails = [
      { check: 'attempt > 1', reason: 'Shorter than {{least}}' },
      { tool: 'echo', reason: 'Unused' },
      { check: 'attempt > 3 || output.missing' },
    ];
    const tasks = [task(marker, { guardrails, maxAttempts: 4 })];
    const run = await world.start({ tasks, variables: { least: 200 } }, { workers: { write } });
    expect((await run.ended()).output).toBe(`${marker} 4`);
    expect(
      run
        .payloadsOf('write')
        .slice(1)
        .map(({ feedback }) => feedback),
    ).toMatchObject([
      { source: 'guardrail', reason: 'Shorter than 200', output: `${marker} 1` },
      { source: 'guardrail', reason: 'From the tool', output: `${marker} 2` },
      { reason: expect.stringContaining('could not be evaluated') },
    ]);
    expect(asked[0].body).toMatchObject({
      task: { name: marker },
      attempt: 2,
      text: `${marker} 2`,
    });
  });

  it('completionChecker must answer true, and anything else is another attempt', async () => {
    const answers = [() => 'true', () => 1, () => undefined, () => ({ ok: 'yes' }), crash, pass];
    const pipeline = {
      hooks: { completionChecker: { worker: 'done' } },
      tasks: [task('draft', { maxAttempts: 6 })],
    };
    const run = await world.start(pipeline, {
      workers: { write, done: ({ attempt }) => answers[attempt - 1]() },
    });
    expect((await run.ended()).output).toBe('draft 6');
  });
});

describe("a team's hooks", () => {
  const hooks = { onTaskStart: { worker: 'start' }, onTaskComplete: { worker: 'complete' } };

  it('fire for every task, a question too, and are awaited', async () => {
    const release = latch();
    const tasks = [task('draft'), { name: 'sure', ask: { prompt: 'Sure?' } }];
    const run = await world.start(
      { hooks, tasks },
      { workers: { write, start: () => release.opened, complete: pass } },
    );
    await eventually(() => run.jobs.length > 0);
    expect((await run.view()).tasks[0]).toMatchObject({ status: 'running' });
    expect(run.payloadsOf('write')).toEqual([]);

    release.open();
    await (await run.review()).answer('Yes');
    await run.ended();
    expect(run.payloadsOf('start').map(({ task }) => task.id)).toEqual([
      `${run.id}/draft`,
      `${run.id}/sure`,
    ]);
    expect(run.payloadsOf('complete').map(({ output }) => output)).toEqual(['draft 1', 'Yes']);
  });

  it('have their errors and their overrunning logged and swallowed', async () => {
    const workers = { write, start: crash, complete: () => latch().opened };
    const run = await world.start({ hooks, hookTimeout: 0.5, tasks: [task('draft')] }, { workers });
    expect(await run.ended()).toMatchObject({ status: 'completed', output: 'draft 1' });
    for (const hook of ['onTaskStart', 'onTaskComplete']) {
      await eventually(() =>
        new RegExp(`${run.id}.*${hook}.*A call failed`).test(world.stack.logs),
      );
    }
    expect(world.stack.logs).not.toContain('a-private-message');
  });

  it('have the errors of their expressions logged and swallowed too', async () => {
    const pipeline = {
      hooks: { onTaskComplete: { check: 'output.gone' } },
      tasks: [task('draft')],
    };
    const run = await world.start(pipeline, { workers: { write } });
    expect(await run.ended()).toMatchObject({ status: 'completed', output: 'draft 1' });
    await eventually(() =>
      new RegExp(`${run.id}.*onTaskComplete.*A hook failed`).test(world.stack.logs),
    );
  });
});

describe('what onTaskComplete returns', () => {
  const start = (tasks, complete) =>
    world.start(
      { hooks: { onTaskComplete: { worker: 'complete' } }, tasks },
      { workers: { write, complete } },
    );
  const shout = ({ text }) => ({ replace: text.toUpperCase() });

  it('is ignored unless it is { replace }, which later tasks read', async () => {
    const returns = {
      a: 'other',
      b: { output: 'other' },
      c: { replace: null },
      d: { replace: 'new' },
    };
    const run = await start(
      [...'abcde'].map((name) => task(name)),
      ({ task }) => returns[task.name],
    );
    await run.ended();
    expect(run.payloadsOf('write')[4].context).toEqual({ a: 'a 1', b: 'b 1', c: null, d: 'new' });
    expect(run.payloadsOf('complete')).toHaveLength(5);
  });

  it.each([
    ['schema', { outputSchema: { type: 'string', pattern: '^draft' } }],
    ['guardrails', { guardrails: [{ check: 'text.startsWith("draft")' }] }],
  ])('must pass the %s', async (_, checks) => {
    const view = await (await start([task('draft', { maxAttempts: 1, ...checks })], shout)).ended();
    expect([view.status, view.output]).toEqual(['failed', undefined]);
  });

  it("must be one of a question's choices, and goes to those who were asked", async () => {
    const ask = { prompt: 'Send?', choices: ['yes', 'no', 'NO'], reviewers: ['reviewer'] };
    const run = await start([{ name: 'send', ask }], shout);
    await (await run.review()).answer('yes');
    const again = await run.review();
    expect(again.kind).toBe('input');
    await again.answer('no');
    const replacement = await run.review();
    expect(replacement).toMatchObject({ content: 'NO', reviewers: ['reviewer'] });
    await expect(replacement.edit('maybe')).rejects.toMatchObject({ status: 422 });
  });

  it('gets its own review if the old output had one, and the hook does not fire for it', async () => {
    const run = await start([task('draft', { humanInput: true })], shout);
    await (await run.review()).approve();
    const second = await run.review();
    expect([second.content, (await run.view()).output]).toEqual(['DRAFT 1', undefined]);

    await second.approve();
    expect((await run.ended()).output).toBe('DRAFT 1');
    expect(run.payloadsOf('complete')).toHaveLength(1);
  });
});

describe("a task's onComplete", () => {
  it.each([
    [
      true,
      { status: 'failed', error: 'Task draft failed: its onComplete failed: a-private-message' },
    ],
    [false, { status: 'completed', output: 'send 1' }],
  ])('that throws, with failOnCallbackError %s', async (failOnCallbackError, ending) => {
    const tasks = [
      task('draft', { onComplete: { worker: 'crash' }, failOnCallbackError }),
      task('send'),
    ];
    const run = await world.start({ tasks }, { workers: { write, crash } });
    expect(await run.ended()).toMatchObject(ending);
    expect(run.payloadsOf('crash')).toMatchObject([
      { output: 'draft 1', task: { id: `${run.id}/draft`, name: 'draft' } },
    ]);
    await eventually(() =>
      new RegExp(`${run.id}.*onComplete.*A call failed`).test(world.stack.logs),
    );
  });
});

describe('variables', () => {
  it("are filled in one pass, the task's over the run's over the pipeline's, without leaking", async () => {
    const marker = uniqueId();
    const prompts = world.model.on(marker, 'An output with {{order}}.');
    const description = `${marker} {{order}} {tone} {note} {"json": {unknown}}`;
    const pipeline = {
      variables: { order: 'pipeline', tone: 'kind', note: '{{order}} $&' },
      agents: { clerk: { instructions: 'Be {{tone}}.' } },
      tasks: [
        { agent: 'clerk', description, variables: { tone: 'curt' } },
        { agent: 'clerk', description },
      ],
    };
    await (await world.start(pipeline, { variables: { order: 'A-1042' } })).ended();
    expect(prompts.map(({ system, prompt }) => [system, prompt.split('\n')[0]])).toEqual([
      ['Be curt.', `${marker} A-1042 curt {{order}} $& {"json": {unknown}}`],
      ['Be kind.', `${marker} A-1042 kind {{order}} $& {"json": {unknown}}`],
    ]);
    expect(prompts[1].prompt).toContain('An output with {{order}}.');
  });

  it('that are unknown are refused at the start', async () => {
    const pipeline = {
      variables: { order: 1 },
      tasks: [task('draft', { description: '{{ordr}}' })],
    };
    await expect(world.start(pipeline)).rejects.toMatchObject({
      status: 422,
      errors: [
        { path: 'pipeline.tasks[0].description', message: expect.stringContaining('"order"') },
      ],
    });
  });
});
