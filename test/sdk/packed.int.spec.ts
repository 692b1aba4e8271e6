import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { decideNext, Program, ROOT, scratchDir, useStack } from '@countersign/testing';

const stack = useStack({ services: ['review-gate'] });
const project = scratchDir();
afterAll(() => rmSync(project, { recursive: true, force: true }));

const PROGRAM = `
interface Refund { amount: number }

async function main(name: string): Promise<void> {
  const outcome = await new sdk.Countersign().review<Refund>({ name, content: { amount: 120 } });
  // @ts-expect-error There is no content until \`released\` has been checked.
  void (() => outcome.content.amount);
  if (!outcome.released) throw new sdk.NotReleasedError(outcome);
  // @ts-expect-error The content keeps its type.
  void outcome.content.total;
  const { by } = await sdk.verifyReceipt(outcome.receipt, outcome.content, { id: outcome.id });
  console.log(outcome.content.amount, by.id, http.CountersignError === sdk.CountersignError);
}`;

const SOURCES = {
  'import.mts': `import * as sdk from '@countersign/sdk';\nimport * as http from '@countersign/sdk/http';\n${PROGRAM}\nawait main('import');`,
  'require.cts': `import sdk = require('@countersign/sdk');\nimport http = require('@countersign/sdk/http');\n${PROGRAM}\nvoid main('require');`,
};

const npm = (...args) =>
  execFileSync('npm', [...args, '--silent'], { cwd: project, encoding: 'utf8' }).trim();
const node = (args, env?) => new Program(process.execPath, args, { cwd: project, env }).exited;
const tsc = (...args) =>
  node([
    require.resolve('typescript/bin/tsc'),
    '--strict',
    '--skipDefaultLibCheck',
    '--module',
    'node16',
    '--lib',
    'es2023,dom',
    ...args,
  ]);

beforeAll(() => {
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  npm('install', '--offline', '--no-audit', `./${npm('pack', join(ROOT, 'libs/sdk'))}`);
  for (const [name, source] of Object.entries(SOURCES)) writeFileSync(join(project, name), source);
});

it('brings no other package along', () => {
  expect(readdirSync(join(project, 'node_modules')).sort()).toEqual([
    '.package-lock.json',
    '@countersign',
  ]);
});

it('type-checks with no peer installed, and completes a review by import and by require', async () => {
  expect(await tsc(...Object.keys(SOURCES))).toMatchObject({ code: 0, stdout: '' });

  for (const [name, file] of [
    ['import', 'import.mjs'],
    ['require', 'require.cjs'],
  ]) {
    // Jest and older bundlers cannot require an ES module, so the CommonJS build must not need to.
    const run = node(['--no-experimental-require-module', file], stack.envOf('requester'));
    await decideNext(stack, { name }, { action: 'edit', content: { amount: 80 } });
    expect(await run).toEqual({ code: 0, stdout: '80 reviewer true\n', stderr: '' });
  }
});

it('has types and code for each subpath, once its peer is there', async () => {
  for (const peer of ['ai', 'nats', 'rxjs', '@langchain/langgraph', '@nestjs', '@types/node']) {
    const link = join(project, 'node_modules', peer);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', peer), link, 'junction');
  }
  const source = `
    import { reviewToolApprovals } from '@countersign/sdk/ai';
    import { reviewInterrupts } from '@countersign/sdk/langgraph';
    import { NatsCountersign } from '@countersign/sdk/nats';
    import * as nest from '@countersign/sdk/nestjs';
    export const use = (client: nest.NatsCountersign) => [reviewInterrupts(client, []), reviewToolApprovals(client, { content: [] })];
    console.log(NatsCountersign === nest.NatsCountersign, reviewInterrupts.length, reviewToolApprovals.length);`;
  for (const file of ['peers.mts', 'peers.cts']) writeFileSync(join(project, file), source);

  expect(await tsc('--skipLibCheck', 'peers.mts', 'peers.cts')).toMatchObject({
    code: 0,
    stdout: '',
  });
  for (const file of ['peers.mjs', 'peers.cjs'])
    expect(await node([file])).toMatchObject({ code: 0, stdout: 'true 2 2\n' });
});
