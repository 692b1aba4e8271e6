/** The two statements that the audit key signs. Neither can be read as the other. */
import { canonicalJson } from './digest';
import type { TreeHead } from './merkle-verify';
import { ProofError, splitNote, type VerifierKey } from './signed-note';

/** "This is the log", in the form of c2sp.org/tlog-checkpoint. */
export interface Checkpoint extends TreeHead {
  origin: string;
}

const CHECKPOINT = /^([^\n]+)\n(0|[1-9]\d{0,14})\n([A-Za-z0-9+/]{43}=)\n/;

export function checkpointText({ origin, size, root }: Checkpoint): string {
  return `${origin}\n${size}\n${root.toString('base64')}\n`;
}

function parseCheckpoint(text: string): Checkpoint {
  const [, origin, size, root] = CHECKPOINT.exec(text) ?? [];
  if (!origin || !size || !root) throw new ProofError('It is not a checkpoint.');
  return { origin, size: Number(size), root: Buffer.from(root, 'base64') };
}

/** What a checkpoint says, whoever signed it. */
export function readCheckpoint(note: string): Checkpoint {
  return parseCheckpoint(splitNote(note).text);
}

/** A checkpoint that `key` signed. Throws a `ProofError` for any other. */
export function openCheckpoint(note: string, key: VerifierKey): Checkpoint {
  return parseCheckpoint(key.open(note));
}

/**
 * "These entries of that checkpoint meet this filter." An inclusion proof cannot show that an entry
 * is missing, so without this anyone could shorten a partial export, or turn a whole one into a part.
 */
export interface Selection {
  checkpoint: Checkpoint;
  filter: object;
  /** The tree over the selected leaves alone. */
  selected: TreeHead;
}

const SELECTION =
  /^countersign selection v1\n(\{[^\n]*\})\n(0|[1-9]\d{0,14})\n([A-Za-z0-9+/]{43}=)\n(.+)$/s;

export function selectionText({ checkpoint, filter, selected }: Selection): string {
  const lines = [canonicalJson(filter), selected.size, selected.root.toString('base64')];
  return `countersign selection v1\n${lines.join('\n')}\n${checkpointText(checkpoint)}`;
}

/** A selection that `key` signed. Throws a `ProofError` for any other. */
export function openSelection(note: string, key: VerifierKey): Selection {
  const [, filter, size, root, checkpoint] = SELECTION.exec(key.open(note)) ?? [];
  if (!filter || !size || !root || !checkpoint) throw new ProofError('It is not a selection.');
  return {
    checkpoint: parseCheckpoint(checkpoint),
    filter: JSON.parse(filter) as object,
    selected: { size: Number(size), root: Buffer.from(root, 'base64') },
  };
}
