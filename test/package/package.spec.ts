/** The packed tarball, installed into an empty folder, does the job without the checkout. */
import { cpSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Program, ROOT, scratchDir } from '@countersign/testing';

const scratch = scratchDir();
const project = join(scratch, 'project');
const EXAMPLE = 'node_modules/countersign/examples/refund-reply';
const BINDING = 'node_modules/better-sqlite3/build/Release/better_sqlite3.node';
const programs: Program[] = [];

async function npm(cwd: string, ...args: string[]) {
  const { code, stderr } = await new Program('npm', args, { cwd }).exited;
  if (code !== 0) throw new Error(`npm ${args[0]} failed:\n${stderr}`);
}

function start(command: string, args: string[], env = {}) {
  const options = { cwd: project, env: { XDG_STATE_HOME: scratch, ...env }, detached: true };
  programs.push(new Program(command, args, options));
  return programs.at(-1);
}

const installed = (...args: string[]) => start('node_modules/.bin/countersign', args);

beforeAll(async () => {
  await npm(ROOT, 'pack', '--pack-destination', scratch);
  const tarball = join(scratch, readdirSync(scratch)[0]);
  mkdirSync(project);
  // Where SQLite's prebuilt binding is out of reach, its install script compiles for minutes. So
  // no script is run, and the binding that the checkout's install made is copied.
  const flags = ['--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund'];
  await npm(project, 'install', '--prefix', project, ...flags, tarball);
  cpSync(join(ROOT, BINDING), join(project, BINDING));
}, 900_000);

afterAll(async () => {
  await Promise.all(programs.map((program) => program.stop()));
  rmSync(scratch, { recursive: true });
});

describe('the installed package', () => {
  let dev: Program;
  let reviewer: Client;

  beforeAll(async () => {
    dev = installed('dev', '--port', '0', '--nats-port', '0');
    const [, url, token] = await dev.printed(/Sign in to the inbox: (\S+)\/#token=(\S+)\n/);
    reviewer = new Client(url, token);
  });

  it('serves the inbox and the API documents', async () => {
    const { body: page } = await reviewer.get('/', { accept: 'text/html' });
    const [, script] = /<script[^>]* src="([^"]+)"/.exec(page);
    expect((await reviewer.get(script)).headers.get('content-type')).toContain('javascript');
    expect((await reviewer.get('/openapi.json')).body.paths).toHaveProperty(['/v1/reviews']);
  });

  it('runs the example that it comes with, through a rejection and an approval', async () => {
    const [, token] = await dev.printed(/export COUNTERSIGN_TOKEN=(\S+)\n/);
    const env = { COUNTERSIGN_URL: reviewer.url, COUNTERSIGN_TOKEN: token };
    const worker = start(process.execPath, [`${EXAMPLE}/worker.mjs`], env);
    const run = installed('run', `${EXAMPLE}/pipeline.yaml`);

    const [, first] = await run.printed(/review at \S+(\/reviews\/\S+)\n/);
    await reviewer.post(`/v1${first}/decision`, { action: 'reject', reason: 'Say 3 days.' });
    const [, second] = await run.printed(/attempt 2[^]*review at \S+(\/reviews\/\S+)\n/);
    const { body } = await reviewer.post(`/v1${second}/decision`, { action: 'approve' });

    expect(body.decision.content).toContain('within 3 days');
    expect(await run.exited).toMatchObject({ code: 0, stdout: `${body.decision.content}\n` });
    await installed('audit', 'tail', '--from', '0').printed(/rejected[^]*approved/);
    await worker.stop();
  });

  it('stops on Ctrl-C', async () => {
    expect(await dev.pressCtrlC()).toMatchObject({ code: 0, stderr: '' });
  });
});
