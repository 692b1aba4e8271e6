/** Whether time and stored bytes per task hold as a run grows from 50 tasks to 500. */
import { subjects } from '@countersign/contracts';
import { ScriptedTools, Stack, TestRun } from '@countersign/testing';
import type { JetStreamManager, NatsConnection } from 'nats';
import { median, rounded } from './measure';

const [FEW, MANY] = [50, 500];
const MOST_GROWTH = 2;
const LONGEST_RUN_MS = 600_000;

const workers = { write: () => 'x'.repeat(200) };
const times = (count: number, task: (n: number) => object) =>
  Array.from({ length: count }, (_, n) => task(n));

const SHAPES = {
  /** Each task reads the one before, once a reviewer has approved it. */
  reviewed: (count: number) => ({
    reviewPolicy: 'all',
    tasks: times(count, (n) => ({ worker: 'write', context: n > 0 ? [`task-${n}`] : [] })),
  }),
  /** The default: each task is handed every earlier output. */
  sequential: (count: number) => ({ tasks: times(count, () => ({ worker: 'write' })) }),
  /** All tasks are ready at once. */
  parallel: (count: number) => ({
    process: 'workflow',
    tasks: times(count, (n) => ({ tool: 'echo', input: { n } })),
  }),
};

function approveEverything(stack: Stack, nats: NatsConnection) {
  nats.subscribe(subjects.review('default', '*', 'opened'), {
    callback: async (_, { subject }) => {
      const path = `/v1/reviews/default/${subject.split('.')[3]}/decision`;
      const { status } = await stack.as('reviewer').post(path, { action: 'approve' });
      if (status !== 200) throw new Error(`An approval answered ${status}.`);
    },
  });
  return nats.flush();
}

async function storedBytes({ streams }: JetStreamManager) {
  let bytes = 0;
  for await (const { state } of streams.list()) bytes += state.bytes;
  return bytes;
}

/** From the request that starts the run until its starter has read the end. */
async function perTask(stack: Stack, manager: JetStreamManager, pipeline: { tasks: object[] }) {
  const bytesBefore = await storedBytes(manager);
  const start = performance.now();
  const run = await TestRun.start(stack, pipeline, { workers });
  const { status, error } = await run.ended(LONGEST_RUN_MS);
  const ms = performance.now() - start;
  if (status !== 'completed') throw new Error(`The run ${status}: ${error}`);
  const bytes = (await storedBytes(manager)) - bytesBefore;
  return { ms: ms / pipeline.tasks.length, bytes: bytes / pipeline.tasks.length };
}

export async function run({ quick }: { quick: boolean }) {
  const tools = await ScriptedTools.start();
  const stack = new Stack();
  try {
    await stack.start({
      services: ['review-gate', 'orchestrator'],
      settings: { tools: { echo: { url: tools.url('echo') } } },
    });
    const nats = await stack.nats();
    const manager = await nats.jetstreamManager();
    await approveEverything(stack, nats);

    const rows: Record<string, Record<string, number>> = {};
    for (const [name, shape] of Object.entries(SHAPES)) {
      // Cold code would slow the small run, and so flatter the ratio.
      await perTask(stack, manager, shape(quick ? 2 * FEW : MANY));
      const [few, many] = [[], []];
      for (let round = 0; round < (quick ? 1 : 5); round++) {
        few.push(await perTask(stack, manager, shape(FEW)));
        many.push(await perTask(stack, manager, shape(MANY)));
      }
      rows[name] = {};
      for (const unit of ['ms', 'bytes']) {
        const [small, large] = [few, many].map((runs) => median(runs.map((each) => each[unit])));
        rows[name][`${unit} at ${FEW}`] = rounded(small, 2);
        rows[name][`${unit} at ${MANY}`] = rounded(large, 2);
        rows[name][`${unit} ratio`] = rounded(large / small, 2);
      }
    }
    console.table(rows);

    const worst = (column: string) => Math.max(...Object.values(rows).map((row) => row[column]));
    const ratios = {
      pipelineTimeRatio: worst('ms ratio'),
      pipelineBytesRatio: worst('bytes ratio'),
    };
    for (const [name, ratio] of Object.entries(ratios)) {
      console.log(`${name} ${ratio}: ${ratio <= MOST_GROWTH ? 'within' : 'ABOVE'} ${MOST_GROWTH}×`);
    }
    return { ...ratios, pipelineReviewedTaskMs: rows.reviewed[`ms at ${MANY}`] };
  } finally {
    await stack.stop();
    await tools.stop();
  }
}
