import { AuditRecord, faultsIn } from '@countersign/contracts';
import { canonicalJson, digestOf } from '@countersign/proofs';
import { decided } from '../audit.fixture';
import { recordOf } from './record';

describe('the record of a closed review', () => {
  const event = decided({ id: 'r1', run: 'run-1', reason: 'A private reason' });

  it('meets the contract', () => {
    expect(faultsIn(AuditRecord, JSON.parse(canonicalJson(recordOf(event))))).toEqual([]);
  });

  it('holds the digest of a reason, for the decision and for each vote', () => {
    const reasonDigest = digestOf('A private reason');
    expect(recordOf(event)).toMatchObject({ reasonDigest, votes: [{ reasonDigest }] });
  });

  it('holds no content, reason or routing label, nor a field that a later gate adds', () => {
    const added = { note: 'A later field' };
    const { run, decision, votes } = event;
    const later = {
      ...event,
      ...added,
      run: { ...run, ...added },
      decision: { ...decision, ...added, by: { ...decision.by, ...added } },
      votes: votes.map((vote) => ({ ...vote, ...added })),
    };
    expect(canonicalJson(recordOf(later))).not.toMatch(/content of|private|routing|later field/);
  });
});
