import type { Decider, Review } from '@countersign/contracts';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { LongText } from '../content/plain-text';
import { textOf } from '../content/value';
import { useIdentity } from '../session/session';
import { Button, CopyButton } from '../ui/button';
import { Card } from '../ui/page';
import { Notice } from '../ui/states';
import { nameOf } from '../ui/words';
import { DISCARDED } from './draft';
import type { Deciding } from './use-deciding';

/** A vote can be recorded while its answer is lost, so the review is asked, not the request. */
function Overtaken({ review: { status, votes }, by }: { review: Review; by: Decider }): ReactNode {
  const me = useIdentity().id;
  const hasVoted = votes.some((vote) => vote.by.id === me && !vote.voided);
  if (hasVoted && by.id === me) return <strong>You have already {status} this.</strong>;
  return (
    <>
      <strong>
        {status === 'expired'
          ? 'This expired first.'
          : `This was ${status} by ${nameOf(by)} first.`}
      </strong>{' '}
      {hasVoted ? 'The history shows what you did before that.' : 'Your decision was not recorded.'}
    </>
  );
}

/** For a reviewer who was overtaken: who got there first, and what they had written themselves. */
export function UnsentDraft({
  review,
  deciding,
}: {
  review: Review;
  deciding: Deciding;
}): ReactNode {
  const { draft, change, error, isSending } = deciding;
  const content = draft.unparsed ?? (draft.content === undefined ? '' : textOf(draft.content));
  const text = [draft.reason, content].filter(Boolean).join('\n\n');
  const { decision } = review;
  if (isSending || !(text || error)) return null;

  return (
    <>
      {decision && (
        <Notice tone="warn" icon={TriangleAlert} isAlert>
          <Overtaken review={review} by={decision.by} />
          {text && ' Your draft is kept below.'}
        </Notice>
      )}
      {text && (
        <Card
          title="Your unsent draft"
          tools={
            <>
              <Button tone="quiet" onClick={() => change(DISCARDED)}>
                Discard
              </Button>
              <CopyButton label="Copy the draft" text={() => text} />
            </>
          }
        >
          <LongText text={text} />
        </Card>
      )}
    </>
  );
}
