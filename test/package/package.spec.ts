/** The two ways in: the tarball and a checkout. Both build, so they share a file and take turns. */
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

function start(command: string, args: string[], { cwd = project, env = {} } = {}) {
  const options = { cwd, env: { XDG_STATE_HOME: scratch, ...env }, detached: true };
  programs.push(new Program(command, args, options));
  return programs.at(-1);
}

const installed = (...args: string[]) => start('node_modules/.bin/countersign', args);

afterAll(async () => {
  const running = programs.filter(({ isRunning }) => isRunning);
  await Promise.all(running.map((program) => program.pressCtrlC()));
  rmSync(scratch, { recursive: true });
});

describe('the tarball, installed into an empty folder', () => {
  let dev: Program;
  let reviewer: Client;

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
    const worker = start(process.execPath, [`${EXAMPLE}/worker.mjs`], { env });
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

describe('npm start', () => {
  async function npmStart() {
    const flags = ['--data', join(scratch, 'data'), '--port', '0', '--nats-port', '0'];
    const program = start('npm', ['start', '--', ...flags], { cwd: ROOT });
    const link = /In the browser: +(\S+)(\/reviews\/\S+)#token=(\S+)\n/;
    const [, url, path, token] = await program.printed(link, 240_000);
    return { program, path, reviewer: new Client(url, token) };
  }

  it("links to the example's review, and to the same one after Ctrl-C", async () => {
    const first = await npmStart();
    expect((await first.reviewer.get(first.path)).headers.get('content-type')).toContain('html');
    // This resolves once no process holds the output open, so the example has ended too.
    expect((await first.program.pressCtrlC()).stderr).toBe('');

    const { program, path, reviewer } = await npmStart();
    expect(path).toBe(first.path);
    await reviewer.post(`/v1${path}/decision`, { action: 'approve' });
    await program.printed(/released to the next task:[^]*We have refunded €48.00/);
  }, 600_000);
});
