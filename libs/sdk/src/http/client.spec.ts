import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { HttpClient } from './client';

const servers = [];
afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

/** Serves one handler per request, in order, and records what arrived. */
async function serving(...handlers) {
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push({ url: request.url, headers: request.headers, body: await text(request) });
    handlers[Math.min(seen.length, handlers.length) - 1](response);
  }).listen(0, '127.0.0.1');
  servers.push(server);
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as any).port}`;
  return { url, seen, server, http: new HttpClient({ url, token: 'secret-token' }) };
}

const json =
  (body, status = 200, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(JSON.stringify(body));
const problem = (status, code, headers?) =>
  json({ code, detail: `It is ${code}.` }, status, headers);
const hangUp = (response) => response.destroy();
const eventStream = (body, then) => (response) => {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.write(body, () => then(response));
};

async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

describe('calls', () => {
  it('sends the token, the channel and the query under a path prefix', async () => {
    const { url, seen } = await serving(json({ ok: true }));
    const http = new HttpClient({ url: ` ${url}/gate/ `, token: 't\r\n', channel: 'terminal' });

    await expect(http.get('/v1/x', { query: { q: 'a&b', no: undefined } })).resolves.toEqual({
      ok: true,
    });
    expect(seen).toMatchObject([
      {
        url: '/gate/v1/x?q=a%26b',
        headers: { authorization: 'Bearer t', 'countersign-channel': 'terminal' },
      },
    ]);
  });

  it('turns a problem into a coded error, and does not repeat a refusal', async () => {
    const { http, seen } = await serving(problem(409, 'closed'));
    await expect(http.post('/x')).rejects.toMatchObject({
      code: 'closed',
      status: 409,
      message: 'It is closed.',
    });
    expect(seen).toHaveLength(1);
  });

  it('repeats the same body after 503, 429, 502 and a lost connection', async () => {
    const { http, seen } = await serving(
      problem(503, 'a'),
      problem(429, 'b'),
      json('', 502),
      hangUp,
      json(1),
    );
    await expect(http.post('/x', { id: 'a' })).resolves.toBe(1);
    expect(seen.map(({ body }) => body)).toEqual(Array(5).fill('{"id":"a"}'));
  });

  it('gives up at once when told to come back later than its patience lasts', async () => {
    const { http } = await serving(problem(429, 'slow_down', { 'retry-after': '600' }));
    await expect(http.get('/x')).rejects.toMatchObject({ code: 'slow_down', retryAfter: 600 });
  });

  it('says so when the server was never reachable, also in a wait', async () => {
    const { url, server } = await serving();
    await once(server.close(), 'close');
    await expect(
      new HttpClient({ url, connectForMs: 0 }).waitFor('/x', Boolean),
    ).rejects.toMatchObject({
      code: 'unreachable',
      message: expect.stringContaining(`${url} (ECONNREFUSED)`),
    });
  });

  it.each([
    ['a web page', (response) => response.end('<html>')],
    ['a redirect', json('', 302, { location: '/login' })],
  ])('does not take %s for an answer', async (_, handler) => {
    const { http } = await serving(handler, json({}));
    await expect(http.post('/x')).rejects.toMatchObject({ code: 'unexpected_response' });
  });

  it("rejects with the signal's reason", async () => {
    const abort = new AbortController();
    const { http } = await serving(() => abort.abort('enough'));
    await expect(http.waitFor('/x', Boolean, { signal: abort.signal })).rejects.toBe('enough');
  });

  const [shared, ring] = [{}, { next: [] }];
  ring.next.push(ring);

  it.each([
    [{ content: [shared, shared, null, null, ring] }, 'content[4].next[0] is a circular reference'],
    [{ content: { total: NaN } }, 'content.total is NaN'],
    [{ content: [1, undefined] }, 'content[1] is undefined'],
    [{ content: [{ id: 1n }] }, 'content[0].id is a bigint'],
    [{ content: new Map() }, 'content is a value of type Map'],
    [{ content: Promise.resolve('not awaited') }, 'content is a value of type Promise'],
  ])('refuses what JSON would alter: %#', async (body, message) => {
    const { http } = await serving();
    await expect(http.post('/x', body)).rejects.toMatchObject({
      code: 'inexact',
      message: expect.stringContaining(message),
    });
  });

  it('keeps the token out of errors and logs', () => {
    expect(() => new HttpClient({ token: 'secret\ntoken' })).toThrow(/^The token .* line break/);
    expect(() => new HttpClient({ url: 'localhost:8080' })).toThrow(/must look like http:/);
    expect(inspect(new HttpClient({ token: 'secret' }), { depth: 9 })).not.toContain('secret');
  });
});

describe('long answers', () => {
  it('follows the cursor through a list', async () => {
    const { http, seen } = await serving(
      json({ items: [1, 2], next: 'c' }),
      json({ items: [3], next: null }),
    );
    await expect(all(http.list('/x', { query: { limit: 2 } }))).resolves.toEqual([1, 2, 3]);
    expect(seen.map(({ url }) => url)).toEqual(['/x?limit=2', '/x?limit=2&cursor=c']);
  });

  it('waits through pending answers and failures', async () => {
    const { http } = await serving(json('pending'), hangUp, problem(503, 'a'), json('done'));
    await expect(http.waitFor('/x', (state) => state === 'done')).resolves.toBe('done');
  });

  it('resumes events after the last whole one', async () => {
    const { http, seen } = await serving(
      eventStream('id: 1\nevent: entry\ndata: {"n":1}\n\nid: 2\ndata: {"n"', (response) =>
        response.end(),
      ),
      eventStream(': still here\n\n', hangUp),
      eventStream('id: 2\ndata: {"n":2}\n\n', (response) => response.end()),
      (response) => response.writeHead(204).end(),
    );
    await expect(all(http.events('/x'))).resolves.toEqual([
      { id: '1', event: 'entry', data: { n: 1 } },
      { id: '2', event: 'message', data: { n: 2 } },
    ]);
    expect(seen.map(({ headers }) => headers['last-event-id'])).toEqual([undefined, '1', '1', '2']);
  });

  it('ends a quiet event stream when aborted', async () => {
    const abort = new AbortController();
    const { http } = await serving(eventStream(':\n\n', () => {}));
    const events = http.events('/x', {
      signal: abort.signal,
      onOpen: () => setImmediate(() => abort.abort('bye')),
    });
    await expect(all(events)).rejects.toBe('bye');
  });

  it('never passes off a cut download as whole', async () => {
    const { http } = await serving((response) =>
      response.write('half', () => response.socket.end()),
    );
    await expect(all(http.stream('/x'))).rejects.toMatchObject({ code: 'connection_lost' });
  });
});
