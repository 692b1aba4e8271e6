import { Run, RUN_EVENTS, faultsIn } from '@countersign/contracts';
import { eventually, latch, PRINCIPALS, uniqueId, useRuns } from '@countersign/testing';
import { createParser } from 'eventsource-parser';

const world = useRuns(({ tools }) => ({
  settings: {
    principals: [...PRINCIPALS, { id: 'local-auditor', roles: { books: ['auditor'] } }],
    tools: { ledger: { url: tools.url('ledger'), namespaces: ['books'] } },
  },
}));
const as = (principal?: string) => world.stack.as(principal);

const workers = { write: () => 'a-private-draft' };
const quick = { name: 'quick', tasks: [{ tool: 'echo', input: 1 }] };
const waiting = { name: 'waiting', tasks: [{ name: 'draft', worker: 'write', humanInput: true }] };

async function eventsOf(response: Response) {
  const events = [];
  const onEvent = ({ event, id, data }) => events.push({ event, id, data: JSON.parse(data) });
  createParser({ onEvent } as any).feed(await response.text());
  return events;
}

describe('starting a run', () => {
  it('is safe to repeat under its id, which no other request can take', async () => {
    const input = uniqueId();
    const calls = world.tools.on(input);
    const request = {
      id: uniqueId(),
      pipeline: { name: 'once', tasks: [{ tool: 'echo', input }] },
    };
    const answers = await Promise.all(
      [1, 2, 3, 4].map(() => as('requester').post('/v1/runs', request)),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 200, 201]);

    const { body } = await as('requester').get(`/v1/runs/default/${request.id}?wait=60`);
    expect([body.status, calls.length, faultsIn(Run, body)]).toEqual(['completed', 1, []]);
    expect((await as('requester').post('/v1/runs', { ...request, unattended: true })).status).toBe(
      409,
    );
    expect((await as('requester-2').post('/v1/runs', request)).status).toBe(409);
  });

  it('makes an id where none is given', async () => {
    const { status, headers } = await as('requester').post('/v1/runs', { pipeline: quick });
    expect([status, (await as('requester').get(headers.get('location'))).body.pipeline]).toEqual([
      201,
      'quick',
    ]);
  });

  it.each([
    ['no token', undefined, { pipeline: quick }, 401, 'Bearer TOKEN'],
    ['another role', 'reviewer', { pipeline: quick }, 403, 'requester'],
    ['malformed JSON', 'requester', '{"pipeline":', 400, 'Malformed JSON'],
    ['no pipeline', 'requester', {}, 400, 'pipeline is required'],
    ['a pipeline that is text', 'requester', { pipeline: 'name: x' }, 400, 'must be a pipeline'],
    ['a misspelt field', 'requester', { pipeline: quick, unatended: true }, 400, '"unattended"'],
    [
      "another namespace's tool",
      'requester',
      { pipeline: { name: 'x', tasks: [{ tool: 'ledger' }] } },
      422,
      'ledger',
    ],
    [
      'too many tasks',
      'requester',
      { pipeline: { name: 'x', tasks: Array(1001).fill({ worker: 'w' }) } },
      413,
      '1000',
    ],
  ])('is refused for %s', async (_, principal, request, status, cause) => {
    const { body } = await as(principal).post('/v1/runs', request);
    expect(body).toMatchObject({ status, detail: expect.stringContaining(cause) });
  });

  it('gives the same run for a request with a byte-order mark and CRLF', async () => {
    const request = {
      id: uniqueId(),
      pipeline: { name: '返金', tasks: [{ tool: 'echo', input: 'größer' }] },
    };
    const saved = `\uFEFF${JSON.stringify(request, null, 2).replaceAll('\n', '\r\n')}`;
    expect((await as('requester').post('/v1/runs', saved)).status).toBe(201);
    expect((await as('requester').post('/v1/runs', request)).status).toBe(200);
  });

  it("works with a pipeline and outputs that are larger than the broker's messages", async () => {
    const text = 'x'.repeat(1_200_000);
    const tasks = [{ name: 'a', tool: 'echo', input: '$variables.text' }, { worker: 'size' }];
    const size = ({ context }) => context.a.received.length;
    const run = await world.start({ tasks }, { variables: { text }, workers: { size } });
    expect((await run.ended()).output).toBe(text.length);
  });
});

describe('reading a run', () => {
  it('is for its starter, auditors and admins', async () => {
    const { path } = await world.start(quick);
    const readers = ['requester', 'auditor', 'admin', 'requester-2', 'reviewer', 'local-auditor'];
    for (const suffix of ['', '/events']) {
      const answers = await Promise.all(readers.map((reader) => as(reader).get(path + suffix)));
      expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 404, 404, 404]);
    }
  });

  it('waits for its end if asked, and answers either way', async () => {
    const run = await world.start(waiting, { workers });
    const review = await run.review();
    expect((await run.view('?wait=0.1')).status).toBe('waiting');
    const ending = run.view('?wait=60');
    await review.approve();
    expect((await ending).status).toBe('completed');
  });

  it('lists what the caller may read, newest first, by page and by filter', async () => {
    const namespace = 'books';
    const done = await world.start({ name: 'post', tasks: [{ tool: 'ledger' }] }, { namespace });
    const open = await world.start(waiting, { namespace, workers });
    const unserved = await world.start(waiting, { namespace });
    await Promise.all([done.ended(), open.review()]);
    const list = async (query: string, reader = 'requester') =>
      (await as(reader).get(`/v1/runs?${query}`)).body;
    const ids = async (query: string, reader?: string) =>
      (await list(query, reader)).items.map(({ id }) => id);

    const first = await list('limit=2', 'local-auditor');
    expect(first.items).toMatchObject([
      { id: unserved.id, status: 'running' },
      { id: open.id, status: 'waiting' },
    ]);
    expect(await list(`cursor=${first.next}`, 'local-auditor')).toMatchObject({
      items: [{ id: done.id, status: 'completed' }],
      next: null,
    });
    expect(await ids('namespace=books&status=waiting')).toEqual([open.id]);
    expect(await ids('pipeline=post', 'admin')).toEqual([done.id]);
    expect([await ids('', 'requester-2'), await ids('', 'reviewer')]).toEqual([[], []]);
    expect((await list('cursor=x')).status).toBe(400);
  });
});

describe('following a run', () => {
  it('gives the same events on NATS and as server-sent events, which hold no output', async () => {
    const id = uniqueId();
    const nats = await world.stack.nats();
    const published = [];
    nats.subscribe(`countersign.run.default.${id}.*`, {
      callback: (_, message) => void published.push(message.json()),
    });
    await nats.flush();

    const run = await world.start(waiting, { id, workers });
    const stream = await as('requester').fetch(`${run.path}/events`);
    await (await run.review()).approve();
    const events = await eventsOf(stream);
    const names = events.map(({ event }) => event);
    expect(names).toEqual([
      ...['started', 'task_started', 'job_offered', 'job_claimed', 'job_finished'],
      ...['review_requested', 'review_opened', 'review_closed', 'task_completed', 'completed'],
    ]);
    expect(JSON.stringify(events)).not.toContain('a-private-draft');

    await eventually(() => published.length === names.length);
    expect(published.map(({ type }) => type)).toEqual(
      names.map((name) => `countersign.run.${name}.v1`),
    );
    expect(published.flatMap(({ data }, at) => faultsIn(RUN_EVENTS[names[at]], data))).toEqual([]);
    expect(published.at(-1).data.output).toBe('a-private-draft');

    const resume = (at: number) =>
      as('requester').fetch(`${run.path}/events`, {
        headers: { 'last-event-id': events.at(at).id },
      });
    expect(await eventsOf(await resume(-3))).toEqual(events.slice(-2));
    expect((await resume(-1)).status).toBe(204);
  });

  it('keeps one trace through the request, the decision and what resumes', async () => {
    const [traceId, input] = ['4bf92f3577b34da6a3ce929d0e0e4736', uniqueId()];
    const calls = world.tools.on(input);
    const nats = await world.stack.nats();
    const pipeline = { tasks: [...waiting.tasks, { tool: 'echo', input }] };
    const run = await world.start(pipeline, {
      workers,
      headers: { traceparent: `00-${traceId}-00f067aa0ba902b7-01` },
    });
    const review = await run.review();
    await review.approve();
    await run.ended();

    const { streams } = await nats.jetstreamManager();
    const decided = await streams.getMessage('COUNTERSIGN_REVIEWS', {
      last_by_subj: `countersign.review.default.${review.id}.decided`,
    });
    const parents = [
      run.jobs[0].traceparent,
      decided.json<any>().traceparent,
      calls[0].headers.traceparent,
    ];
    expect(parents.map((parent) => parent.split('-')[1])).toEqual([traceId, traceId, traceId]);
  });
});

describe('cancelling a run', () => {
  it('closes its reviews, ends its jobs, and is safe to repeat', async () => {
    const tasks = [...waiting.tasks, { worker: 'slow' }, { worker: 'write', dependsOn: ['draft'] }];
    const run = await world.start(
      { process: 'workflow', tasks },
      { workers: { ...workers, slow: () => latch().opened } },
    );
    const review = await run.review();
    const { ticket } = await eventually(() => run.jobs.find(({ worker }) => worker === 'slow'));

    expect((await as('auditor').post(`${run.path}/cancel`)).status).toBe(403);
    expect((await as('requester-2').post(`${run.path}/cancel`)).status).toBe(404);
    const { body } = await as('admin').post(`${run.path}/cancel`, { reason: 'Obsolete' });
    expect(body).toMatchObject({ status: 'cancelled', error: 'Cancelled by admin: Obsolete' });
    expect(body.tasks.map(({ status }) => status)).toEqual(['cancelled', 'cancelled', 'blocked']);
    expect((await as('requester').post(`${run.path}/cancel`)).body).toEqual(body);

    expect((await as('requester').post('/v1/workers/default/heartbeat', { ticket })).body).toEqual({
      status: 'over',
    });
    const { decision } = (await as('auditor').get(`${review.path}?wait=60`)).body;
    expect(decision).toMatchObject({ action: 'cancel', by: { type: 'admin', id: 'admin' } });
  });

  it('leaves no review open, at whatever moment it comes', async () => {
    const namespace = uniqueId();
    const tasks = Array(3).fill({ ask: { prompt: 'Well?' } });
    for (let race = 0; race < 10; race++) {
      const run = await world.start({ process: 'workflow', tasks }, { namespace });
      if (race === 0) await run.review();
      for (let delay = 1; delay < race; delay++) await run.view();
      await as('requester').post(`${run.path}/cancel`);
    }
    const count = async (status) =>
      (await as('auditor').get(`/v1/reviews?namespace=${namespace}&status=${status}`)).body.items
        .length;
    await world.settled();
    await eventually(async () => (await count('pending')) === 0);
    expect(await count('cancelled')).toBeGreaterThan(0);
  });

  it('is refused once the run has ended otherwise', async () => {
    const run = await world.start(quick);
    await run.ended();
    expect((await as('requester').post(`${run.path}/cancel`)).body).toMatchObject({
      status: 409,
      code: 'run_ended',
    });
  });
});
