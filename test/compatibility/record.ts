/** `npm run record-release -- NAME` keeps a store and the public surface of this version. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, scratchDir, TestRun, WebhookReceiver, type Stack } from '@countersign/testing';
import { FIXTURES, install, PIPELINE, WORKERS } from './installation';
import { publicSurface } from './surface';

const approve = { action: 'approve' };

/** Each review's request, and then who does what to it. */
const REVIEWS: Record<string, [object, ...[who: string, verb: string, body: object][]]> = {
  approved: [{ labels: { team: 'billing' } }, ['reviewer', 'decision', approve]],
  rejected: [{}, ['reviewer', 'decision', { action: 'reject', reason: 'Too curt' }]],
  edited: [{ revises: 'rejected' }, ['reviewer', 'decision', { action: 'edit', content: 'Grüße' }]],
  answered: [{ kind: 'input' }, ['reviewer', 'decision', { action: 'answer', content: 42 }]],
  cancelled: [{}, ['requester', 'cancel', { reason: 'No longer needed' }]],
  expired: [{ timeout: 1 }],
  ruled: [{ name: 'refund', kind: 'tool_call', content: { amount: 5 } }],
  large: [{ context: 'Background. '.repeat(22_000) }, ['reviewer', 'decision', approve]],
  removed: [{}, ['reviewer', 'decision', approve]],
  pending: [
    { name: 'refund', content: { amount: 500 } },
    ['admin', 'reassign', { reviewers: ['reviewer', 'reviewer-2'] }],
    ['reviewer', 'comments', { text: 'Checked against the order.' }],
    ['reviewer', 'decision', approve],
  ],
};

async function post(stack: Stack, who: string, path: string, body: object) {
  const answer = await stack.as(who).post(path, body);
  if (answer.status >= 300) throw new Error(`${path}: ${answer.body.detail}`);
}

async function command(stack: Stack, ...args: string[]) {
  const { code, stderr } = await stack.cli('auditor', args).exited;
  if (code !== 0) throw new Error(stderr);
}

async function doSomeWork(stack: Stack) {
  for (const [id, [request, ...steps]] of Object.entries(REVIEWS)) {
    await post(stack, 'requester', '/v1/reviews', { id, name: 'reply', content: 'Hi', ...request });
    for (const [who, verb, body] of steps) {
      await post(stack, who, `/v1/reviews/default/${id}/${verb}`, body);
    }
  }
  const completed = await TestRun.start(stack, PIPELINE, { id: 'completed', workers: WORKERS });
  await (await completed.review()).reject('Apologise');
  await (await completed.review()).approve();
  await completed.ended();
  const waiting = await TestRun.start(stack, PIPELINE, { id: 'waiting', workers: WORKERS });
  await waiting.review();
  waiting.stopServing();

  const count = async (path: string) => (await stack.as('auditor').get(path)).body.items.length;
  // All but `pending`, and the two of the completed run.
  const closed = Object.keys(REVIEWS).length + 1;
  await eventually(async () => (await count('/v1/audit/entries')) === closed);
  await eventually(async () => (await count('/v1/deliveries?status=failed')) === 1);
  await command(stack, 'retention', '--review', 'default/removed');
}

async function record(name: string) {
  const [fixture, dir] = [join(FIXTURES, name), scratchDir()];
  // Not recursive, so that it fails on a release that is already recorded.
  mkdirSync(fixture);
  const write = (file: string, json: unknown) =>
    writeFileSync(join(fixture, file), `${JSON.stringify(json)}\n`);

  const receiver = await WebhookReceiver.start();
  receiver.answer = ({ event }) => (event.data.id === 'approved' ? 410 : undefined);
  const { stack, services } = await install(dir, [
    receiver.channel('hook', { events: ['decided'] }),
  ]);
  await services.start();
  await doSomeWork(stack);

  const answers = {};
  for (const path of [
    ...Object.keys(REVIEWS).map((id) => `/v1/reviews/default/${id}`),
    ...['completed', 'waiting'].map((id) => `/v1/runs/default/${id}`),
    ...['reviews', 'runs', 'audit/entries', 'audit/key'].map((list) => `/v1/${list}`),
    '/v1/deliveries?status=failed',
  ]) {
    const { status, body } = await stack.as('auditor').get(path);
    answers[path] = { status, body: status === 200 ? body : { code: body.code } };
  }
  writeFileSync(join(dir, 'answers.json'), JSON.stringify(answers));
  await command(stack, 'audit', 'export', '--output', join(dir, 'export.jsonl'));
  await command(stack, 'backup', join(dir, 'backup'));
  await services.stop();
  await stack.stop();

  const kept = ['broker', 'read-models', 'backup', 'export.jsonl', 'answers.json'];
  execFileSync('tar', ['-czf', join(fixture, 'store.tar.gz'), '-C', dir, ...kept]);
  for (const [file, document] of Object.entries(publicSurface())) write(file, document);
  rmSync(dir, { recursive: true });
}

record(process.argv[2]).then(
  () => process.exit(0),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
