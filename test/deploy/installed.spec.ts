/** The chart as it comes: three brokers and the four services, each with only what its pod gets. */
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { eventually, eventuallyPasses, ROOT } from '@countersign/testing';
import { WebhookReceiver } from '../support/webhook-receiver';
import { Install, SERVICES } from './install.fixture';
import { metricsInUse } from './monitoring.fixture';

/** Above the broker's message size, so that it crosses the object stores. */
const LARGE = 'Dear customer, '.repeat(100_000);
const TRACE = '4bf92f3577b34da6a3ce929d0e0e4736';

const install = new Install();
const [requester, reviewer] = [install.as('REQUESTER_TOKEN'), install.as('REVIEWER_TOKEN')];
const spans = [];
let hook;

const collector = createServer(async (request, response) => {
  for (const { resource, scopeSpans } of (await json(request)).resourceSpans) {
    const service = resource.attributes.find(({ key }) => key === 'service.name').value.stringValue;
    spans.push(...scopeSpans.flatMap((scope) => scope.spans).map((span) => ({ ...span, service })));
  }
  response.end('{}');
});

beforeAll(async () => {
  hook = await WebhookReceiver.start();
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  await install.create({
    settings: { channels: [hook.channel('hook', { secret: '${HOOK_SECRET}', content: true })] },
    secrets: { variables: { HOOK_SECRET: { secretName: 'hook', key: 'secret' } } },
    serviceDefaults: { extraEnv: [{ name: 'OTEL_BSP_SCHEDULE_DELAY', value: '200' }] },
    monitoring: { otlpEndpoint: `http://127.0.0.1:${collector.address().port}` },
    maintenance: { backup: { schedule: '0 2 * * *', claimName: 'backups' } },
  });
  await install.cluster.createSecret('hook', { secret: hook.secret });
});

afterAll(async () => {
  await install.stop();
  await hook.close();
  collector.close();
});

const statusOf = async (service, path) =>
  (await fetch(`http://${install.services[service].address}:8080${path}`)).status;

/** A cluster that has just formed may answer 503, which asks for the same request again. */
const post = (client, ...request) =>
  eventually(async () => {
    const answer = await client.post(...request);
    return answer.status !== 503 && answer;
  });

const approve = (id) => post(reviewer, `/v1/reviews/default/${id}/decision`, { action: 'approve' });

/** Starts a run whose one output is LARGE, and gives the review that it then waits for. */
async function startRun(id, headers?) {
  const tasks = [
    { name: 'draft', worker: 'draft', humanInput: true },
    { name: 'send', worker: 'send' },
  ];
  await post(requester, '/v1/runs', { id, pipeline: { name: 'reply', tasks } }, headers);
  await work(id, 'draft', LARGE);
  return eventually(async () => {
    const { body } = await requester.get(`/v1/runs/default/${id}`);
    return body.status === 'waiting' && body.tasks[0].reviews[0];
  });
}

async function work(run, name, output) {
  const claim = { workers: [name], run, wait: 5 };
  const job = await eventually(
    async () => (await requester.post('/v1/workers/default/claim', claim)).body.job,
  );
  await post(requester, '/v1/workers/default/result', { ticket: job.ticket, output });
  return job;
}

async function finishRun(id) {
  const { payload } = await work(id, 'send', 'sent');
  expect(payload.context.draft === LARGE).toBe(true);
  const { body } = await requester.get(`/v1/runs/default/${id}?wait=60`);
  expect(body).toMatchObject({ status: 'completed', output: 'sent' });
}

it('services that start before the broker stay alive, and are ready once it is there', async () => {
  await install.launchServices();
  for (const service of SERVICES) {
    await install.services[service].printed(/Waiting for the broker/);
    expect([await statusOf(service, '/healthz'), await statusOf(service, '/readyz')]).toEqual([
      200, 503,
    ]);
  }
  await install.startBroker();
  await install.servicesReady();
});

it('keeps three copies of every stream, and syncs each write', async () => {
  const { streams } = await (await install.nats('operator')).jetstreamManager();
  const copies = (await streams.list().next()).map(({ config }) => config.num_replicas);
  expect(new Set(copies)).toEqual(new Set([3]));
  for (const { address } of install.brokers) {
    const { config } = await (await fetch(`http://${address}:8222/jsz`)).json();
    expect(config.sync_always).toBe(true);
  }
});

it('completes a review with the generated tokens, into the audit log and a channel', async () => {
  await post(requester, '/v1/reviews', { id: 'first', name: 'refund', content: LARGE });
  expect((await approve('first')).body).toMatchObject({
    status: 'approved',
    decision: { by: { id: 'reviewer' } },
  });
  expect(await install.entryOf('default', 'first')).toMatchObject({ status: 'approved' });
  await eventually(() => hook.eventsAbout('first', 'decided').length > 0);
});

it('makes one trace of request, decision and resume, and names it in the logs', async () => {
  const review = await startRun('traced', { traceparent: `00-${TRACE}-00f067aa0ba902b7-01` });
  await approve(review);
  await finishRun('traced');
  await eventuallyPasses(() => {
    const trace = spans.filter(({ traceId }) => traceId === TRACE);
    expect(trace.map(({ service, name }) => `${service}: ${name}`)).toEqual(
      expect.arrayContaining([
        'countersign-orchestrator: run started',
        'countersign-review-gate: review opened',
        'countersign-review-gate: review decided',
        'countersign-audit: process audit-recorder',
        'countersign-orchestrator: run review_closed',
        'countersign-orchestrator: run completed',
      ]),
    );
  });
  const lines = install.services['review-gate'].stdout.trim().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ msg: 'review decided', review, traceId: TRACE }),
  );
  expect(JSON.stringify([spans, lines])).not.toContain('Dear customer');
});

it('reports every metric and label that the dashboard and the alerts name', async () => {
  await post(requester, '/v1/reviews', { id: 'pending', name: 'refund', content: LARGE });
  await eventuallyPasses(async () => {
    const pages = SERVICES.map((name) =>
      fetch(`http://${install.services[name].address}:8080/metrics`),
    );
    const text = (await Promise.all(pages.map(async (page) => (await page).text()))).join('\n');
    for (const [metric, labels] of metricsInUse()) {
      const sample = new RegExp(`^${metric}[{ ].*`, 'm').exec(text)?.[0] ?? `no sample`;
      for (const part of [metric, ...labels.map((label) => `${label}="`)])
        expect(sample).toContain(part);
    }
  });
});

it('measures the store against what the three volumes hold', async () => {
  const nodes = install.brokers.map(({ address }) => `http://${address}:8222/jsz`);
  await eventuallyPasses(async () => {
    const { storage, config } = await (await fetch(nodes[0])).json();
    const page = await fetch(`http://${install.services.audit.address}:8080/metrics`);
    const [, ratio] = /^countersign_store_used_ratio (.*)/m.exec(await page.text());
    expect(ratio / (storage / config.max_storage)).toBeCloseTo(1, 1);
  });
});

it('routes every documented path to a service that has it, and keeps the probes inside', async () => {
  const { paths } = JSON.parse(
    readFileSync(join(ROOT, 'contracts/generated/openapi.json'), 'utf8'),
  );
  const inside = ['/healthz', '/readyz', '/metrics'];
  const unrouted = [];
  for (const [template, operations] of Object.entries(paths)) {
    const path = template.replace(/\{\w+\}/g, 'x');
    const service = await install.backendOf(path);
    if (!service) {
      unrouted.push(template);
    } else if (template.startsWith('/v1/') && template !== '/v1/audit/key') {
      // Without a token, a route that the service has is refused, and any other is not found.
      const method = Object.keys(operations)[0].toUpperCase();
      const { status } = await fetch(`http://${install.services[service].address}:8080${path}`, {
        method,
      });
      expect(`${template} ${status}`).not.toMatch(/ 404$/);
    }
  }
  expect(unrouted.sort()).toEqual(inside.sort());
});

it('loses no pending work, and keeps the audit root, through backup, wipe and restore', async () => {
  const review = await startRun('interrupted');
  await eventually(() => hook.eventsAbout(review, 'opened').length > 0);
  const { body: checkpoint } = await reviewer.get('/v1/audit/checkpoint');
  expect(checkpoint.split('\n')[1]).toBe('2');
  await install.node.complete(await install.cluster.get('cronjobs', 'countersign-backup'));
  expect(install.refusedToServices).toEqual([]);

  const drained = Object.values(install.services).map((service) => service.stop('SIGTERM'));
  expect((await Promise.all(drained)).map(({ code }) => code)).toEqual([0, 0, 0, 0]);
  await Promise.all(install.brokers.map((broker) => broker.stop('SIGKILL')));
  for (const index of [0, 1, 2]) install.node.loseClaim(`store-countersign-broker-${index}`);
  await install.startBroker();

  const backups = install.node.claim('backups');
  const [backup] = readdirSync(backups);
  writeFileSync(join(backups, 'checkpoint'), checkpoint);
  await install.asOperator('restore', `/backups/${backup}`, '--checkpoint=/backups/checkpoint');
  const calls = hook.calls.length;
  await install.launchServices();
  await install.servicesReady();

  expect((await reviewer.get('/v1/audit/checkpoint')).body).toBe(checkpoint);
  expect((await approve('pending')).body.decision.content === LARGE).toBe(true);
  expect(await install.entryOf('default', 'pending')).toMatchObject({ index: 2 });
  await approve(review);
  await finishRun('interrupted');
  await eventually(() => hook.eventsAbout('pending', 'decided').length > 0);
  expect(hook.calls.slice(calls).map(({ event }) => event.data.id)).not.toContain('first');
  expect(install.refusedToServices).toEqual([]);
}, 240_000);

it('goes on deciding when a broker is lost', async () => {
  await install.brokers[1].stop('SIGKILL');
  await post(requester, '/v1/reviews', { id: 'degraded', name: 'refund', content: 1 });
  expect((await approve('degraded')).body.status).toBe('approved');
});
