import { execSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { ROOT } from '@countersign/testing';
import { startPostgres } from './postgres';
import { CONTENT, type System } from './system';

const PEER = join(ROOT, 'test/bench/peer');

/** A workflow that is blocked on `recv` and decided by `send`, in this process: no HTTP, no audit. */
export async function startDbos(): Promise<System> {
  execSync('npm ci --no-audit --no-fund', { cwd: PEER, stdio: 'ignore' });
  const { DBOS } = createRequire(`${PEER}/`)('@dbos-inc/dbos-sdk');
  const postgres = await startPostgres();

  const waiters = new Map<string, (decision: unknown) => void>();
  const review = DBOS.registerWorkflow(
    async () => {
      const decision = await DBOS.recv('decision', 60);
      // The waiter counts as woken here, before the workflow's result is written.
      waiters.get(DBOS.workflowID)(decision);
      waiters.delete(DBOS.workflowID);
      return decision;
    },
    { name: 'review' },
  );
  DBOS.setConfig({
    name: 'bench',
    systemDatabaseUrl: postgres.url,
    runAdminServer: false,
    logLevel: 'error',
  });
  await DBOS.launch();

  const results: Promise<unknown>[] = [];
  return {
    async open(id) {
      const woken = new Promise((wake) => waiters.set(id, wake)).then((decision) => {
        if (!decision) throw new Error(`${id} woke without a decision.`);
      });
      const handle = await DBOS.startWorkflow(review, { workflowID: id })(CONTENT);
      results.push(handle.getResult());
      return { woken, decide: () => DBOS.send(id, { action: 'approve' }, 'decision') };
    },
    settled: () => Promise.all(results.splice(0)),
    async stop() {
      await DBOS.shutdown();
      await postgres.stop();
    },
  };
}
