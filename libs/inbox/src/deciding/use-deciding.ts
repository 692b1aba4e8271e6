import type { DecisionRequest, FieldError, Review } from '@countersign/contracts';
import { useMutation } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';
import { ApiError, pathOf } from '../api/http';
import { actOn, reloadReview } from '../api/reviews';
import { toast } from '../ui/toast';
import { DISCARDED, useDraft, type ChangeDraft, type Draft } from './draft';

export interface Deciding {
  draft: Draft;
  change: ChangeDraft;
  decide: (decision: Omit<DecisionRequest, 'digest'>) => void;
  isSending: boolean;
  /** A decision was sent from here, and was not accepted. */
  error: Error | null;
  faults: FieldError[];
}

/** `isStillOpen` is false when the reviewer went elsewhere before the gate answered. */
export type OnDecided = (review: Review, isStillOpen: boolean) => void;

/** The id by which the bar's buttons submit the form of an edit or an answer. */
export const CONTENT_FORM = 'content-form';

export function submitContentForm(): void {
  document.forms.namedItem(CONTENT_FORM)?.requestSubmit();
}

function confirmationOf({ status, name, approvals, quorum, decision }: Review): string {
  if (status === 'pending') return `Counted: ${name} has ${approvals} of ${quorum} approvals`;
  if (status === 'answered') return `Answered ${name}`;
  if (status === 'rejected') return `Rejected ${name}${decision?.final ? ', for good' : ''}`;
  return `Approved ${name}${decision?.edited ? ' with edits' : ''}`;
}

/** Every decision names the digest of `seen`, the version on the screen. */
export function useDeciding(seen: Review, onDecided: OnDecided): Deciding {
  const [draft, change] = useDraft(seen);
  const isOpen = useRef(false);
  useEffect(() => {
    isOpen.current = true;
    return () => void (isOpen.current = false);
  }, []);

  const { mutate, isPending, error } = useMutation({
    mutationFn: (decision: DecisionRequest) => actOn(seen, 'decision', decision),
    onSuccess(review) {
      change(DISCARDED);
      toast(confirmationOf(review), `/reviews/${pathOf(review)}`);
      onDecided(review, isOpen.current);
    },
    onError() {
      if (!isOpen.current) toast(`Not confirmed: ${seen.name}`, `/reviews/${pathOf(seen)}`);
      // It may have closed or changed, and then the page has to say by whose hand.
      void reloadReview(seen);
    },
  });

  return {
    draft,
    change,
    decide: (decision) => !isPending && mutate({ ...decision, digest: seen.digest }),
    isSending: isPending,
    error,
    faults: error instanceof ApiError ? error.fields : [],
  };
}
