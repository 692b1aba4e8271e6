/** The round trip on three broker nodes, each of which syncs every write. */
import { startCluster } from '@countersign/testing';
import { compare, rounded } from './measure';
import { Countersign } from './systems/countersign';
import { startJetStream } from './systems/jetstream';

export async function run({ quick }: { quick: boolean }) {
  const broker = await startCluster();
  const systems = {
    countersign: await Countersign.start({ broker, env: broker.env }),
    jetStream: await startJetStream(await startCluster(), broker.nodes.length),
  };
  try {
    const { countersign, jetStream } = await compare(systems, quick);
    return {
      clusterThroughputVsJetStream: rounded(countersign.perSecond / jetStream.perSecond, 2),
    };
  } finally {
    for (const system of Object.values(systems)) await system.stop();
  }
}
