import type { CHECKPOINT_EVENTS, CheckpointSigned, EventOf } from '@countersign/contracts';

export type CheckpointEvent = EventOf<typeof CHECKPOINT_EVENTS>;

export interface Tree {
  size: number;
  /** The stream has messages beyond `size` that cannot follow on from it. */
  hasHole: boolean;
  /** In base64. */
  rootAt(size: number): string;
}

/** All that is known of what was signed before. */
export interface Past {
  /** The last event on `countersign.checkpoint`. */
  published?: CheckpointEvent;
  /** This replica's own copy, which outlives a broker that is rolled back or emptied. */
  remembered?: CheckpointSigned;
}

export type Verdict =
  | { kind: 'contradiction'; cause: string }
  | { kind: 'published'; checkpoint: CheckpointSigned }
  /** Without an origin, a new history starts. */
  | { kind: 'sign'; origin?: string; restartedAt?: string };

/**
 * Whether `tree` may be signed. Only the last checkpoint is compared, because each was compared
 * with the one before it and appended by compare-and-set.
 */
export function judge(tree: Tree, { published, remembered }: Past): Verdict {
  if (tree.hasHole) {
    return { kind: 'contradiction', cause: `entry ${tree.size} is gone from the stream` };
  }
  const last = published?.type === 'signed' ? published.data : undefined;
  const restartedAt = published?.type === 'restarted' ? published.data.at : last?.restartedAt;
  const isGivenUp = timeOf(restartedAt) > timeOf(remembered?.restartedAt);
  const binding = [last, isGivenUp ? undefined : remembered].filter((each) => each !== undefined);

  for (const { origin, size, root } of binding) {
    const signed = `checkpoint ${size} of ${origin}`;
    if (size > tree.size) {
      return { kind: 'contradiction', cause: `it has ${tree.size} entries, fewer than ${signed}` };
    }
    if (root !== tree.rootAt(size)) {
      return { kind: 'contradiction', cause: `its entries do not hash to the root of ${signed}` };
    }
  }
  if (last?.size === tree.size) return { kind: 'published', checkpoint: last };
  const [extended] = binding;
  return {
    kind: 'sign',
    origin: extended?.origin,
    restartedAt: restartedAt ?? extended?.restartedAt,
  };
}

const timeOf = (time: string | undefined): number => (time ? Date.parse(time) : -Infinity);

/** It is chosen once and then stored, so a later change of `publicUrl` does not rename the log. */
export function originOf(publicUrl: string, suffix: string): string {
  return `${new URL(publicUrl).host.replaceAll('+', '-')}/audit/${suffix}`;
}
