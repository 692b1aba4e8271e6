import type { ReviewDecided } from '@countersign/contracts';
import { digestOf, ReceiptSigner } from '@countersign/proofs';
import { generateKeyPairSync } from 'node:crypto';

export const gateSigner = new ReceiptSigner(generateKeyPairSync('ed25519').privateKey);

export interface Closing {
  id: string;
  namespace?: string;
  status?: 'approved' | 'rejected';
  name?: string;
  requester?: string;
  reviewer?: string;
  run?: string;
  reason?: string;
  at?: string;
}

/** A closing event with a genuine receipt, as the gate writes one. */
export function decided(closing: Closing, signer = gateSigner): ReviewDecided {
  const { id, namespace = 'default', status = 'approved', name = 'refund', reason } = closing;
  const { requester = 'billing', reviewer = 'legal-1', at = '2026-03-01T09:00:00.000Z' } = closing;
  const content = `The content of ${id}`;
  const submittedDigest = digestOf(content);
  const released = status === 'approved' ? { digest: submittedDigest } : {};
  const action = status === 'approved' ? 'approve' : 'reject';
  const by = { type: 'reviewer', id: reviewer } as const;
  const attested = {
    status,
    label: `task_output:${name}`,
    submittedDigest,
    requestDigest: digestOf({ id, name, content }),
    requestedBy: requester,
  };
  return {
    ...attested,
    namespace,
    id,
    name,
    labels: { customer: 'A routing label' },
    at,
    openedAt: at,
    run: closing.run
      ? { id: closing.run, pipeline: 'refunds', task: name, attempt: 1, maxAttempts: 3 }
      : undefined,
    decision: {
      action,
      by,
      at,
      reason,
      final: false,
      edited: false,
      ...(status === 'approved' && { content, ...released }),
    },
    votes: [{ by, action, digest: submittedDigest, at, channel: 'api', reason }],
    receiptKey: signer.publicKey,
    receipt: signer.sign({
      ...attested,
      ...released,
      iss: 'https://reviews.example.com',
      iat: Math.floor(Date.parse(at) / 1000),
      jti: `${namespace}-${id}`,
      sub: `${namespace}/${id}`,
      by,
      approvers: status === 'approved' ? [reviewer] : [],
    }),
  };
}
