/** The lines of a JSON Lines export: a header, the entries and, after a selection, a trailer. */
import { Flag, Nested, OneOf, optional } from '../validation/fields';
import { ConsistencyProof, ProofHashes, SignedNote } from './checkpoint';
import { AuditEntry } from './entry';

export const EXPORT_FORMAT = 'countersign.audit.export.v1';

export class ExportHeader {
  @OneOf('The format and its version.', [EXPORT_FORMAT])
  format!: typeof EXPORT_FORMAT;

  @SignedNote('The checkpoint that the entries belong to.')
  checkpoint!: string;

  @Flag('Every entry of the checkpoint follows. Otherwise a selection does.')
  complete!: boolean;

  @Nested('From the size given as `since`.', () => ConsistencyProof, optional)
  consistency?: ConsistencyProof;
}

export class ExportedEntry extends AuditEntry {
  @ProofHashes("In a selection, the entry's inclusion proof.", optional)
  proof?: string[];
}

export class ExportTrailer {
  @SignedNote('Which entries were selected, and by which filter, signed with the audit key.')
  selection!: string;
}
