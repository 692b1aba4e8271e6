import {
  EXPORT_FORMAT,
  type ConsistencyProof,
  type ExportHeader,
  type ExportTrailer,
} from '@countersign/contracts';
import {
  base64,
  checkpointText,
  consistencyProof,
  inclusionProof,
  leafHash,
  selectionText,
  StreamingTree,
  type Checkpoint,
  type NoteSigner,
  type SubtreeReader,
} from '@countersign/proofs';
import type { StoredEntry } from '../log/log-tables';

export interface ExportSource {
  checkpoint: Checkpoint;
  signer: NoteSigner;
  subtree: SubtreeReader;
  /** The checkpoint's entries that meet the filter, in order. */
  batches: AsyncIterable<StoredEntry[]>;
  /** Empty for the whole log. */
  filter: object;
  since?: number;
}

const line = (value: ExportHeader | ExportTrailer): string => `${JSON.stringify(value)}\n`;

/** The leaf is spliced in as it was hashed, so nothing is parsed or written anew. */
const entryLine = ({ index, leaf }: StoredEntry, more = ''): string =>
  `{"index":${index},${leaf.slice(1, -1)}${more}}\n`;

/** An export that `countersign audit verify` can check, a batch at a time. */
export async function* jsonLines(source: ExportSource): AsyncGenerator<string> {
  const { checkpoint, signer, subtree, batches, filter } = source;
  const complete = Object.keys(filter).length === 0;
  const note = signer.sign(checkpointText(checkpoint));
  yield line({ format: EXPORT_FORMAT, checkpoint: note, complete, consistency: growth(source) });

  if (complete) {
    for await (const batch of batches) yield batch.map((entry) => entryLine(entry)).join('');
    return;
  }

  const selected = new StreamingTree();
  for await (const batch of batches) {
    const lines = batch.map((entry) => {
      selected.append(leafHash(entry.leaf));
      const proof = inclusionProof(subtree, entry.index, checkpoint.size).map(base64);
      return entryLine(entry, `,"proof":${JSON.stringify(proof)}`);
    });
    yield lines.join('');
  }
  const head = { size: selected.size, root: selected.root() };
  yield line({ selection: signer.sign(selectionText({ checkpoint, filter, selected: head })) });
}

/** A log that is shorter than `since` is still exported: verifying it then says that it shrank. */
function growth({ checkpoint, subtree, since }: ExportSource): ConsistencyProof | undefined {
  if (!since || since > checkpoint.size) return undefined;
  const proof = consistencyProof(subtree, since, checkpoint.size).map(base64);
  return { from: since, to: checkpoint.size, proof };
}
