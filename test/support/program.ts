import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { join } from 'node:path';
import { eventually, ROOT } from './basics';

export const CLI = join(ROOT, 'dist/countersign.js');

export interface ProgramOptions {
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** Written to standard input, which is then closed. Without it, the input stays open. */
  input?: string | Buffer;
  /** In a process group of its own, as a shell starts it. `pressCtrlC` needs that. */
  detached?: boolean;
}

/** The most of a program's output that is kept, so that a long run under load stays small. */
const KEPT = 32 * 1024 * 1024;

const running = new Set<Program>();
process.once('exit', () => running.forEach(({ child }) => child.kill('SIGKILL')));

/** A child process whose output a test can wait for and read. */
export class Program {
  stdout = '';
  stderr = '';
  readonly child: ChildProcessWithoutNullStreams;
  readonly exited: Promise<{ code: number | null; stdout: string; stderr: string }>;

  constructor(command: string, args: string[], { env, input, ...rest }: ProgramOptions = {}) {
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(COUNTERSIGN_|FORCE_COLOR)/.test(name),
    );
    this.child = spawn(command, args, {
      ...rest,
      env: { ...Object.fromEntries(inherited), ...env },
    });
    for (const stream of ['stdout', 'stderr'] as const) {
      this.child[stream].setEncoding('utf8').on('data', (text) => {
        this[stream] =
          (this[stream].length > KEPT ? this[stream].slice(-KEPT / 2) : this[stream]) + text;
      });
    }
    // A program may end without reading its input.
    this.child.stdin.on('error', () => undefined);
    if (input !== undefined) this.child.stdin.end(input);
    running.add(this);
    this.exited = new Promise((resolve, reject) => {
      this.child.once('error', reject).once('close', (code) => {
        running.delete(this);
        resolve({ code, stdout: this.stdout, stderr: this.stderr });
      });
    });
  }

  get isRunning() {
    return running.has(this);
  }

  /** Waits until either output matches. It fails as soon as the program ends without that. */
  async printed(pattern: RegExp, timeoutMs?: number) {
    const match = () => pattern.exec(this.stdout) ?? pattern.exec(this.stderr);
    await eventually(() => Boolean(match()) || !this.isRunning, timeoutMs).catch(() => undefined);
    const found = match();
    if (!found) throw new Error(`Expected ${pattern}, but got:\n${this.stdout}\n${this.stderr}`);
    return found;
  }

  stop(signal: NodeJS.Signals = 'SIGTERM') {
    this.child.kill(signal);
    return this.exited;
  }

  /** A terminal signals the program and all of its children at once. */
  pressCtrlC() {
    process.kill(-this.child.pid, 'SIGINT');
    return this.exited;
  }
}

/** Starts the built command line. */
export function countersign(args: string[], options?: ProgramOptions) {
  return new Program(process.execPath, [CLI, ...args], options);
}
