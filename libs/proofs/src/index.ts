export * from './checkpoint';
export * from './digest';
export {
  base64,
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
