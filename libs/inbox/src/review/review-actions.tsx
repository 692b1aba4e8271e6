import type { Review } from '@countersign/contracts';
import { useMutation } from '@tanstack/react-query';
import { Ban, Hand, UserRoundPen } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { actOn } from '../api/reviews';
import { useIdentity } from '../session/session';
import { Button, IconButton } from '../ui/button';
import { FormDialog } from '../ui/dialog';
import { useShortcuts } from '../ui/shortcuts';
import { useSecondsUntil } from '../ui/time';
import { toast } from '../ui/toast';

function ClaimButton({ review }: { review: Review }): ReactNode {
  const me = useIdentity().id;
  const isMine = useSecondsUntil(review.claim?.until) > 0 && review.claim?.by === me;
  const { mutate, isPending } = useMutation({
    mutationFn: () =>
      isMine ? actOn(review, 'claim', undefined, 'DELETE') : actOn(review, 'claim', {}),
    onError: (error) => toast(error.message),
  });
  useShortcuts({ c: !isPending && mutate });
  return (
    <Button tone="quiet" icon={Hand} busy={isPending} onClick={() => mutate()}>
      {isMine ? 'Release' : 'Claim'}
    </Button>
  );
}

/** What can be done with a review short of deciding it. */
export function ReviewActions({ review }: { review: Review }): ReactNode {
  const [dialog, setDialog] = useState<'reassign' | 'cancel'>();
  const close = () => setDialog(undefined);
  return (
    <>
      {review.can.includes('claim') && <ClaimButton review={review} />}
      {review.can.includes('reassign') && (
        <IconButton label="Reassign" icon={UserRoundPen} onClick={() => setDialog('reassign')} />
      )}
      {review.can.includes('cancel') && (
        <IconButton label="Cancel the review" icon={Ban} onClick={() => setDialog('cancel')} />
      )}
      {dialog === 'reassign' && (
        <FormDialog
          title="Reassign this review"
          confirm="Reassign"
          onClose={close}
          onSubmit={({ reviewers = '', reason }) =>
            actOn(review, 'reassign', {
              reviewers: reviewers.split(',').flatMap((name) => name.trim() || []),
              reason,
            })
          }
        >
          <label className="field">
            <span className="field-name">Groups or people, separated by commas</span>
            <input name="reviewers" required defaultValue={review.reviewers.join(', ')} />
          </label>
        </FormDialog>
      )}
      {dialog === 'cancel' && (
        <FormDialog
          title="Cancel this review?"
          confirm="Cancel the review"
          tone="bad"
          onClose={close}
          onSubmit={({ reason }) => actOn(review, 'cancel', { reason })}
        >
          <p>Nothing is released{review.run && ', and its task fails'}. This cannot be undone.</p>
        </FormDialog>
      )}
    </>
  );
}
