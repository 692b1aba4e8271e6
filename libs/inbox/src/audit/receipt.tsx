import type { ReceiptKeySet, Review } from '@countersign/contracts';
import { useQuery } from '@tanstack/react-query';
import { ShieldAlert, ShieldCheck, ShieldQuestion } from 'lucide-react';
import type { ReactNode } from 'react';
import { get, pathOf } from '../api/http';
import { CopyButton } from '../ui/button';
import type { Shown, Verdict } from './verify';
import './audit.css';

export function useVerdict(receipt: string, shown: Shown): Verdict | undefined {
  const { data, error } = useQuery({
    queryKey: ['verdict', receipt, { ...shown, content: shown.content !== undefined }],
    async queryFn() {
      const keys = await get<ReceiptKeySet>('/.well-known/jwks.json');
      return (await import('./verify')).verify(receipt, keys, shown);
    },
  });
  return data ?? (error ? { is: 'unknown', because: error.message } : undefined);
}

const LOOKS = {
  verified: { tone: 'good', icon: ShieldCheck, title: 'The receipt verifies' },
  false: { tone: 'bad', icon: ShieldAlert, title: 'The receipt does not verify' },
  unknown: { tone: 'warn', icon: ShieldQuestion, title: 'The receipt could not be checked' },
};

export function VerdictLine({
  verdict,
  receipt,
}: {
  verdict?: Verdict;
  receipt: string;
}): ReactNode {
  if (!verdict) return <p className="muted">Checking…</p>;
  const { tone, icon: Icon, title } = LOOKS[verdict.is];
  return (
    <div className="verdict" data-tone={tone}>
      <Icon />
      <p>
        <strong>{title}</strong>
        {verdict.is === 'verified' ? 'Checked in this browser.' : verdict.because}
      </p>
      <CopyButton label="Copy the receipt" text={() => receipt} />
    </div>
  );
}

export function ReceiptSummary({
  review,
  receipt,
}: {
  review: Review;
  receipt: string;
}): ReactNode {
  const { status, requestDigest, decision } = review;
  const { by, digest, content } = decision ?? {};
  const shown = { sub: pathOf(review), status, requestDigest, by, digest, content } as Shown;
  return <VerdictLine verdict={useVerdict(receipt, shown)} receipt={receipt} />;
}
