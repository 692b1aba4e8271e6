export * from './checkpoint';
export * from './digest';
export {
  completedBy,
  consistencyProof,
  EMPTY_ROOT,
  inclusionProof,
  leafHash,
  rootAt,
  StreamingTree,
  type SubtreeReader,
} from './merkle';
export * from './merkle-verify';
export * from './receipt';
export { NoteSigner, ProofError, VerifierKey } from './signed-note';
