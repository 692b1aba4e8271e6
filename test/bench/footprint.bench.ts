/** What a closed review of 2 KB leaves in the broker, and in each replica's read models. */
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { STREAMS } from '@countersign/contracts';
import { rounded, throughputOf } from './measure';
import { Countersign } from './systems/countersign';

export async function run({ quick }: { quick: boolean }) {
  const reviews = quick ? 1000 : 10_000;
  const countersign = await Countersign.start();
  try {
    await throughputOf(countersign, reviews);
    const { streams } = await (await countersign.stack.nats()).jetstreamManager();
    const inStream = async (name: string) =>
      rounded((await streams.info(name)).state.bytes / reviews);

    async function inReadModels(service: string) {
      const replica = countersign.stack.replicaOf(service);
      // Closing folds the write-ahead log into the file.
      await replica.stop();
      const files = readdirSync(replica.dataDir).map((file) => join(replica.dataDir, file));
      return rounded(files.reduce((sum, file) => sum + statSync(file).size, 0) / reviews);
    }

    const figures = {
      reviewStreamBytes: await inStream(STREAMS.reviews),
      auditStreamBytes: await inStream(STREAMS.audit),
      gateReadModelBytes: await inReadModels('review-gate'),
      auditReadModelBytes: await inReadModels('audit'),
    };
    console.table(figures);
    return figures;
  } finally {
    await countersign.stop();
  }
}
