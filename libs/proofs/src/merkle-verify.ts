/** Checks RFC 6962 proofs. The sizes alone fix a proof's shape, so every hash must be used. */
import { EMPTY_ROOT, nodeHash, splitOf } from './merkle';

export interface TreeHead {
  size: number;
  root: Buffer;
}

/** Whether `leaf` is the hash at `index` in `tree`. */
export function isIncluded(
  tree: TreeHead,
  index: number,
  leaf: Buffer,
  proof: readonly Buffer[],
): boolean {
  if (!areCounts(index, tree.size) || index >= tree.size) return false;
  if (![leaf, ...proof].every(isHash)) return false;

  const { sides } = descend(tree.size, index, (start, end) => end - start === 1);
  if (proof.length !== sides.length) return false;
  const root = proof.reduce(
    (below, sibling, at) =>
      sides[at] === 'left' ? nodeHash(sibling, below) : nodeHash(below, sibling),
    leaf,
  );
  return root.equals(tree.root);
}

/** Whether `later` starts with all of `earlier`. RFC 6962 has no proof from the empty tree. */
export function isConsistent(
  earlier: TreeHead,
  later: TreeHead,
  proof: readonly Buffer[],
): boolean {
  if (!areCounts(earlier.size, later.size) || !proof.every(isHash)) return false;
  if (earlier.size === 0 || earlier.size > later.size) return false;

  const { start, sides } = descend(later.size, earlier.size - 1, (_, end) => end === earlier.size);
  const [shared, ...siblings] = start === 0 ? [earlier.root, ...proof] : proof;
  if (!shared || siblings.length !== sides.length) return false;

  let earlierRoot = shared;
  let laterRoot = shared;
  for (const [at, sibling] of siblings.entries()) {
    if (sides[at] === 'left') earlierRoot = nodeHash(sibling, earlierRoot);
    laterRoot = sides[at] === 'left' ? nodeHash(sibling, laterRoot) : nodeHash(laterRoot, sibling);
  }
  return earlierRoot.equals(earlier.root) && laterRoot.equals(later.root);
}

/** Walks from the root towards a leaf. Answers on which side each sibling lay, the lowest first. */
function descend(size: number, leaf: number, hasArrived: (start: number, end: number) => boolean) {
  const sides: ('left' | 'right')[] = [];
  let [start, end] = [0, size];
  while (!hasArrived(start, end)) {
    const split = splitOf(start, end);
    sides.unshift(leaf < split ? 'right' : 'left');
    [start, end] = leaf < split ? [start, split] : [split, end];
  }
  return { start, sides };
}

const isHash = (hash: Buffer): boolean => hash.length === EMPTY_ROOT.length;

const areCounts = (...numbers: number[]): boolean =>
  numbers.every((number) => Number.isSafeInteger(number) && number >= 0);
