/** How the audit log's proofs and first pages fare as it grows tenfold, and what verifying it takes. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Bus, envelopeOf } from '@countersign/bus';
import { subjects } from '@countersign/contracts';
import { eventually, Stack, type Program } from '@countersign/testing';
import { decided } from '../../services/audit/src/audit.fixture';
import { recordOf } from '../../services/audit/src/recording/record';
import { metric } from '../../services/audit/src/stack.fixture';
import { median, rounded, timed } from './measure';

const BATCH = 500;
const LONGEST_WAIT_MS = 1_200_000;

const timeOf = (n: number) => new Date(Date.UTC(2026, 0, 1) + n * 10_000).toISOString();

/** Each gets a different entry of the log every time, so that no cache of one answer helps. */
const PROOFS = {
  inclusion: (n) => `proofs/inclusion?index=${n}`,
  consistency: (n) => `proofs/consistency?from=${n + 1}`,
};
const PAGES = {
  oldest: () => 'entries',
  newest: () => 'entries?order=desc',
  namespace: (n) => `entries?namespace=team-${n % 5}`,
  status: () => 'entries?status=rejected&order=desc',
  reviewer: (n) => `entries?reviewer=legal-${n % 47}`,
  requesterAndLabel: (n) => `entries?requester=agent-${n % 7}&label=task_output:task-${n % 20}`,
  run: (n) => `entries?run=run-${n >> 2}`,
  time: (n) => `entries?after=${timeOf(n)}`,
};

function entry(n: number) {
  const data = recordOf(
    decided({
      id: `review-${n}`,
      namespace: `team-${n % 5}`,
      status: n % 11 === 0 ? 'rejected' : 'approved',
      name: `task-${n % 20}`,
      requester: `agent-${n % 7}`,
      reviewer: `legal-${n % 47}`,
      run: `run-${n >> 2}`,
      at: timeOf(n),
    }),
  );
  const subject = subjects.audit(data.namespace, data.status, data.id);
  const event = envelopeOf({ type: 'recorded', data }, { service: 'audit', topic: 'audit' });
  return { subject, event, expected: { subject, sequence: 0 } };
}

interface Log {
  stack: Stack;
  size: number;
}

/** Straight into the audit streams, with genuine receipts. The round trip measures recording. */
async function fill(logs: Log[]) {
  const buses = await Promise.all(
    logs.map(({ stack }) => Bus.open({ url: stack.broker.url, name: 'bench' })),
  );
  try {
    for (let start = 0; logs.some(({ size }) => start < size); start += BATCH) {
      const entries = Array.from({ length: BATCH }, (_, n) => entry(start + n));
      for (const bus of buses.filter((_, at) => start < logs[at].size)) {
        await Promise.all(
          entries.map(({ subject, event, expected }) => bus.append(subject, event, expected)),
        );
      }
    }
  } finally {
    await Promise.all(buses.map((bus) => bus.close()));
  }
  for (const { stack, size } of logs) {
    const entries = () => metric(stack.as(), 'countersign_audit_log_size');
    await eventually(async () => (await entries()) === size, LONGEST_WAIT_MS);
  }
}

async function read({ stack }: Log, path: string) {
  const { status, body } = await stack.as('auditor').get(`/v1/audit/${path}`);
  const found = body.items ?? body.proof;
  if (!found?.length) throw new Error(`${path} answered ${status}, with nothing in it.`);
}

/** Each log's median. They take turns, so that a slow spell of the machine falls on both. */
async function medianMs(logs: Log[], pathOf: (n: number) => string, turns: number) {
  const samples = logs.map((): number[] => []);
  for (let turn = 0; turn < turns; turn++) {
    // Steps of the golden ratio spread evenly over the log.
    const place = (turn * 0.618034) % 1;
    for (const [at, log] of logs.entries()) {
      samples[at].push(await timed(() => read(log, pathOf(Math.floor(place * log.size)))));
    }
  }
  // The first half only warms the code up.
  return samples.map((times) => median(times.slice(turns / 2)));
}

async function succeeded(program: Program) {
  const { code, stdout, stderr } = await program.exited;
  if (code !== 0) throw new Error(`The command exited with ${code}: ${stderr}`);
  return stdout;
}

async function exportAndVerify({ stack, size }: Log) {
  const audit = (args: string[], env?) =>
    succeeded(stack.cli('auditor', ['audit', ...args], { cwd: stack.dir, env }));
  const key = (await stack.as().get('/v1/audit/key')).body.trim();
  const exportMs = await timed(() => audit(['export', '--output', 'log.jsonl']));
  const serviceBytes = await metric(stack.as(), 'process_resident_memory_bytes');

  // The kernel's own high-water mark, which sampling from outside could miss.
  const peak = `process.on('exit', () => console.log('Peak KiB', process.resourceUsage().maxRSS));`;
  writeFileSync(join(stack.dir, 'peak.cjs'), peak);
  let report: string;
  const verifyMs = await timed(async () => {
    report = await audit(['verify', 'log.jsonl', '--key', key], {
      NODE_OPTIONS: '--require ./peak.cjs',
    });
  });
  if (!report.includes(`The whole log of ${size} entries`)) throw new Error(report);
  return {
    auditServiceMemoryMB: rounded(serviceBytes / 1e6),
    auditExportSeconds: rounded(exportMs / 1000, 1),
    auditVerifySeconds: rounded(verifyMs / 1000, 1),
    auditVerifyMemoryMB: rounded((Number(/Peak KiB (\d+)/.exec(report)[1]) * 1024) / 1e6),
  };
}

export async function run({ quick }: { quick: boolean }) {
  const sizes = quick ? [2000, 20_000] : [100_000, 1_000_000];
  const logs = sizes.map((size) => ({ size, stack: new Stack() }));
  const [few, many] = logs;
  try {
    for (const { stack } of logs) await stack.start({ services: ['audit'] });
    const fillMs = await timed(() => fill(logs));

    const rows: Record<string, Record<string, number>> = {};
    for (const [name, pathOf] of Object.entries({ ...PROOFS, ...PAGES })) {
      const [fewMs, manyMs] = await medianMs(logs, pathOf, quick ? 40 : 200);
      rows[name] = {
        [`ms at ${few.size}`]: rounded(fewMs, 2),
        [`ms at ${many.size}`]: rounded(manyMs, 2),
        ratio: rounded(manyMs / fewMs, 2),
      };
    }
    console.table(rows);

    const worstRatio = (reads: object) =>
      Math.max(...Object.keys(reads).map((name) => rows[name].ratio));
    const figures = {
      auditProofRatio: worstRatio(PROOFS),
      auditFirstPageRatio: worstRatio(PAGES),
      auditFillSeconds: rounded(fillMs / 1000, 1),
      ...(await exportAndVerify(many)),
    };
    console.table(figures);
    return figures;
  } finally {
    for (const { stack } of logs) await stack.stop();
  }
}
