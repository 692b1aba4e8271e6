/** The Merkle tree of RFC 6962: its hashes, and the proofs that a log hands out. */
import { hash } from 'node:crypto';

const LEAF = Buffer.of(0);
const NODE = Buffer.of(1);

const sha256 = (...parts: Uint8Array[]): Buffer => hash('sha256', Buffer.concat(parts), 'buffer');

export const EMPTY_ROOT = sha256();

/** How checkpoints and proofs write a hash. */
export const base64 = (hash: Buffer): string => hash.toString('base64');

export const leafHash = (leaf: string | Uint8Array): Buffer => sha256(LEAF, Buffer.from(leaf));

export const nodeHash = (left: Buffer, right: Buffer): Buffer => sha256(NODE, left, right);

/**
 * The root of the complete subtree of `2 ** level` leaves whose last leaf is `last`. Such a hash
 * never changes, and every root and proof, at any size, is made of a few of them.
 */
export type SubtreeReader = (level: number, last: number) => Buffer;

/** The roots of the subtrees that a new leaf completes, by level: first its own hash. */
export function completedBy(read: SubtreeReader, index: number, leaf: Buffer): Buffer[] {
  const roots = [leaf];
  let right = leaf;
  for (let level = 0; (index + 1) % 2 ** (level + 1) === 0; level++) {
    right = nodeHash(read(level, index - 2 ** level), right);
    roots.push(right);
  }
  return roots;
}

/** The level of the largest complete subtree within `size` leaves. Bit shifts would end at 2³¹. */
const levelWithin = (size: number): number => size.toString(2).length - 1;

/** Where the leaves from `start` up to `end` divide: after the largest power of two that is less. */
export const splitOf = (start: number, end: number): number =>
  start + 2 ** levelWithin(end - start - 1);

function rootOfRange(read: SubtreeReader, start: number, end: number): Buffer {
  const level = levelWithin(end - start);
  const split = start + 2 ** level;
  const left = read(level, split - 1);
  return split === end ? left : nodeHash(left, rootOfRange(read, split, end));
}

export function rootAt(read: SubtreeReader, size: number): Buffer {
  return size === 0 ? EMPTY_ROOT : rootOfRange(read, 0, size);
}

export function inclusionProof(read: SubtreeReader, index: number, size: number): Buffer[] {
  if (index < 0 || index >= size) throw new RangeError(`No leaf ${index} in a tree of ${size}.`);
  const path = (start: number, end: number): Buffer[] => {
    if (end - start === 1) return [];
    const split = splitOf(start, end);
    return index < split
      ? [...path(start, split), rootOfRange(read, split, end)]
      : [...path(split, end), rootOfRange(read, start, split)];
  };
  return path(0, size);
}

export function consistencyProof(read: SubtreeReader, from: number, to: number): Buffer[] {
  if (from < 1 || from > to) throw new RangeError(`No tree of ${from} within one of ${to}.`);
  const path = (start: number, end: number): Buffer[] => {
    // A range that starts at 0 is the earlier tree itself, whose root the verifier holds.
    if (end === from) return start === 0 ? [] : [rootOfRange(read, start, end)];
    const split = splitOf(start, end);
    return from <= split
      ? [...path(start, split), rootOfRange(read, split, end)]
      : [...path(split, end), rootOfRange(read, start, split)];
  };
  return path(0, to);
}

/** A tree that keeps one hash a level: enough for its root, in memory that does not grow. */
export class StreamingTree {
  size = 0;
  private readonly edge: Buffer[] = [];

  append(leaf: Buffer): void {
    let root = leaf;
    this.size++;
    for (let pairs = this.size; pairs % 2 === 0; pairs /= 2) {
      root = nodeHash(this.edge.pop() as Buffer, root);
    }
    this.edge.push(root);
  }

  root(): Buffer {
    if (this.size === 0) return EMPTY_ROOT;
    return this.edge.reduceRight((right, left) => nodeHash(left, right));
  }
}
