import { once, setMaxListeners } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Clients } from './clients';
import { comeToRest, remainsOf } from './remains';
import { claimsOf, Saboteur } from './saboteur';
import { scheduleOf, type Plan } from './schedule';
import { System, TRACES } from './system';
import { Workload } from './workload';

/** No fault and no recovery explains this long a time in which nothing comes to its end. */
const STUCK_MS = 180_000;

/** Room for the workload, and little more: what is left over has to be filled. */
const storeBytesFor = ({ reviews }: Plan) => 48 * 2 ** 20 + reviews * 12_000;
const lanesFor = ({ reviews }: Plan) => (reviews < 2000 ? 16 : 96);

/** Runs the workload under the plan's faults. Gives what the checker needs. */
export async function runTrial(plan: Plan, say: (line: string) => void) {
  const system = new System();
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  let clients: Clients;
  try {
    await system.start(storeBytesFor(plan));
    say('the system is up');
    clients = new Clients(system, over.signal);
    const checkpoint = await Promise.race([
      underFaults(system, clients, plan, over, say),
      once(over.signal, 'abort').then(() => Promise.reject(over.signal.reason)),
    ]);
    say('the clients are done');
    await comeToRest(system);
    say('the system is at rest');
    for (const [name, { program }] of system.replicas) {
      if (!program.isRunning) throw new Error(`${name} has ended by itself.`);
    }
    const remains = await remainsOf(system, checkpoint);
    keep('remains', remains);
    return { history: clients.history, remains };
  } finally {
    over.abort();
    if (clients) keep('history', clients.history);
    await clients?.caller.close();
    await system.stop();
  }
}

function keep(name: string, value: object) {
  writeFileSync(join(TRACES, `${name}.json`), JSON.stringify(value));
}

async function underFaults(
  system: System,
  clients: Clients,
  plan: Plan,
  over: AbortController,
  say: (line: string) => void,
): Promise<string> {
  const { signal } = over;
  const fail = (error: unknown) => over.abort(error);
  const workload = new Workload(clients, plan.seed, fail);
  const saboteur = new Saboteur(system, clients);
  const watchdog = setInterval(() => {
    if (Date.now() - workload.movedAt < STUCK_MS) return;
    fail(new Error(`These never ended: ${[...workload.unfinished.keys()].slice(0, 20)}`));
  }, 1000);
  signal.addEventListener('abort', () => clearInterval(watchdog));
  const reach = async (reviews: number) => {
    // It may get a little ahead, so that a fault which has to wait its turn finds it at full speed.
    workload.slowFrom = Math.min(reviews + plan.reviews / 10, plan.reviews);
    while (workload.reviews < reviews) await sleep(20, undefined, { signal });
  };

  workload.start(lanesFor(plan));
  const asked = { verb: 'checkpoint', as: 'auditor', path: '/v1/audit/checkpoint' } as const;
  const held = new Map<string, Promise<void>>();
  let checkpoint: Promise<{ body?: string } | void>;
  for (const [at, fault] of scheduleOf(plan).entries()) {
    await reach(fault.after);
    await Promise.all(claimsOf(fault).map((claim) => held.get(claim)));
    signal.throwIfAborted();
    if (at === plan.faults >> 1) checkpoint = clients.caller.insist(asked).catch(fail);
    say(`${at + 1}. ${fault.kind}: ${fault.target}, ${fault.ms} ms, at review ${workload.reviews}`);
    const healed = saboteur.strike(fault).catch(fail);
    for (const claim of claimsOf(fault)) held.set(claim, healed);
  }
  await reach(plan.reviews);
  await Promise.all(held.values());
  await workload.finish();
  return ((await checkpoint) as { body: string }).body;
}
