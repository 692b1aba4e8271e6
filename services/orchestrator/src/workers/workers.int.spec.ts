import { digestOf } from '@countersign/proofs';
import { eventually, uniqueId, useRuns } from '@countersign/testing';

const world = useRuns(() => ({ services: ['orchestrator'] }));

let nats;
beforeAll(async () => (nats = await world.stack.nats()));

const TRANSPORTS = {
  HTTP: async (verb, body, principal = 'requester', namespace = 'default') =>
    (await world.stack.as(principal).post(`/v1/workers/${namespace}/${verb}`, body)).body,
  NATS: async (verb, body, principal = 'requester', namespace = 'default') => {
    const subject = `countersign.work.${namespace}.${principal}.${verb}`;
    return (await nats.request(subject, JSON.stringify(body), { timeout: 70_000 })).json();
  },
};

async function givenRun(task = {}, options = {}) {
  const worker = uniqueId('worker');
  const run = await world.start({ tasks: [{ name: 'draft', worker, ...task }] }, options);
  return { run, workers: [worker] };
}

describe.each(Object.entries(TRANSPORTS))('a worker on %s', (_, send) => {
  const claim = async (request) => (await send('claim', { wait: 60, ...request })).job;

  it('is waited for, takes the job, and reports its output once however often it repeats', async () => {
    const { run, workers } = await givenRun(
      { description: 'For {{order}}', input: [1] },
      { variables: { order: 7 } },
    );
    await eventually(async () => (await run.tasks()).draft.waitingFor);
    expect((await run.tasks()).draft).toMatchObject({
      status: 'waiting',
      waitingFor: 'worker',
      worker: workers[0],
    });

    const { ticket, payload } = await claim({ workers });
    expect(payload).toEqual({
      task: { id: `${run.id}/draft`, name: 'draft', index: 0, description: 'For 7' },
      ...{ attempt: 1, maxAttempts: 3, input: [1], context: {}, variables: { order: 7 } },
    });
    expect((await run.tasks()).draft.status).toBe('running');
    expect(await send('heartbeat', { ticket })).toEqual({ status: 'held' });
    for (const output of ['first', 'second']) {
      expect(await send('result', { ticket, output })).toEqual({ status: 'over' });
    }
    expect((await run.ended()).output).toBe('first');
  });

  it('never gets or answers the job of another principal, namespace or run', async () => {
    const { run, workers } = await givenRun();
    await eventually(async () => (await run.tasks()).draft.waitingFor);
    const brief = { workers, wait: 0.1 };
    expect(await send('claim', brief, 'requester-2')).toEqual({});
    expect(await send('claim', brief, 'requester', 'other')).toEqual({});
    expect(await send('claim', { ...brief, run: 'another' })).toEqual({});
    expect((await send('claim', brief, 'reviewer')).status).toBe(403);

    const { ticket } = await claim({ workers, run: run.id });
    expect((await send('result', { ticket, output: 'theirs' }, 'requester-2')).status).toBe(404);
    expect((await run.tasks()).draft.status).toBe('running');
  });

  it('is told what is wrong with a request', async () => {
    const ticket = `run.${'0'.repeat(32)}.1`;
    expect((await send('claim', { worker: ['a'] })).detail).toContain('did you mean "workers"?');
    expect((await send('heartbeat', { ticket: 'a.>' })).detail).toContain("must be a job's ticket");
    expect((await send('result', { ticket, output: 1, error: 'Both' })).detail).toContain('either');
  });
});

describe('a job', () => {
  const send = TRANSPORTS.HTTP;
  const claim = async (request) => (await send('claim', { wait: 60, ...request })).job;

  it('goes to one of many workers', async () => {
    const { run, workers } = await givenRun();
    const held = await claim({ workers });
    await send('result', { ticket: held.ticket, error: 'Again' });
    await eventually(async () => (await run.tasks()).draft.waitingFor);
    // A list waits for the read model, in which claims look for jobs.
    await world.stack.as('requester').get('/v1/runs');
    const jobs = await Promise.all(Array.from({ length: 10 }, () => claim({ workers, wait: 0 })));
    expect(jobs.filter(Boolean)).toHaveLength(1);
  });

  it('is handed out again, with the same key and payload, when its worker falls silent', async () => {
    const { run, workers } = await givenRun();
    const lost = await claim({ workers, lease: 1 });
    const again = await claim({ workers });
    expect(again).toMatchObject({ idempotencyKey: lost.idempotencyKey, payload: lost.payload });
    expect(await send('heartbeat', { ticket: lost.ticket })).toEqual({ status: 'over' });

    await send('result', { ticket: again.ticket });
    expect((await run.ended()).tasks).toMatchObject([{ output: null, attempts: 1 }]);
  });

  it("follows its worker's word on what a failure means", async () => {
    const { run, workers } = await givenRun();
    const jobs = [];
    for (const failure of ['passing', undefined, 'permanent']) {
      jobs.push(await claim({ workers }));
      await send('result', { ticket: jobs.at(-1).ticket, error: `Error ${jobs.length}`, failure });
    }
    expect(jobs.map(({ idempotencyKey }) => idempotencyKey === jobs[0].idempotencyKey)).toEqual([
      true,
      true,
      false,
    ]);
    expect(jobs[2].payload.feedback).toEqual({
      task: 'draft',
      source: 'execution',
      reason: 'Error 2',
    });
    expect(await run.ended()).toMatchObject({
      error: 'Task draft failed: Error 3',
      tasks: [{ attempts: 2, retries: 1 }],
    });
  });

  it('stays open when its output is refused as too large', async () => {
    const { run, workers } = await givenRun();
    const { ticket } = await claim({ workers });
    expect((await send('result', { ticket, output: 'x'.repeat(8 * 1024 * 1024) })).status).toBe(
      413,
    );
    await send('result', { ticket, output: 'small' });
    expect((await run.ended()).output).toBe('small');
  });

  it('names a payload that is too large for NATS, which is then read over HTTP', async () => {
    const { workers } = await givenRun({ input: 'x'.repeat(1_100_000) });
    const { job } = await TRANSPORTS.NATS('claim', { workers, wait: 60 });
    const { body } = await world.stack
      .as('requester')
      .get(`/v1/workers/default/payload?ticket=${job.ticket}`);
    expect([job.payload, job.payloadRef.digest, body.input.length]).toEqual([
      undefined,
      digestOf(body),
      1_100_000,
    ]);
  });

  it('of a new run does not queue behind all those of a wide one', async () => {
    const worker = uniqueId();
    const wide = await world.start({ process: 'workflow', tasks: Array(200).fill({ worker }) });
    await eventually(async () => (await wide.view()).tasks.every(({ waitingFor }) => waitingFor));
    const narrow = await world.start({ tasks: [{ worker }] });
    await eventually(async () => (await narrow.view()).tasks[0].waitingFor);

    let before = 0;
    while ((await claim({ workers: [worker] })).run === wide.id) before++;
    expect(before).toBeLessThan(100);
  });
});
