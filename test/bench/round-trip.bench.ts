/** Open, wait, decide: the product beside its fastest peer, and beside the broker alone. */
import { compare, rounded } from './measure';
import { Countersign } from './systems/countersign';
import { startDbos } from './systems/dbos';
import { startJetStream } from './systems/jetstream';

export async function run({ quick }: { quick: boolean }) {
  const systems = {
    countersign: await Countersign.start(),
    dbos: await startDbos(),
    jetStream: await startJetStream(),
  };
  try {
    const { countersign, dbos, jetStream } = await compare(systems, quick);
    return {
      throughputVsDbos: rounded(countersign.perSecond / dbos.perSecond, 2),
      throughputVsJetStream: rounded(countersign.perSecond / jetStream.perSecond, 2),
      p99VsDbos: rounded(countersign.p99Ms / dbos.p99Ms, 2),
    };
  } finally {
    for (const system of Object.values(systems)) await system.stop();
  }
}
