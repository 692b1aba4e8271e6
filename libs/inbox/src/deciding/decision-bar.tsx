import type { Review } from '@countersign/contracts';
import { ArrowRight, Check, OctagonX, Pencil, Send, X } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { isSame } from '../forms/plan';
import { useIdentity } from '../session/session';
import { Button } from '../ui/button';
import { MOD, useShortcuts } from '../ui/shortcuts';
import { Refusal } from '../ui/states';
import { focusContentForm } from './content-forms';
import { DISCARDED } from './draft';
import { CONTENT_FORM, submitContentForm, type Deciding } from './use-deciding';
import './deciding.css';

const SEND = `${MOD} ↵`;
const LONGEST_REASON = 8000;

interface BarProps {
  review: Review;
  deciding: Deciding;
  /** Hands the keyboard back to the review. */
  onLeave: () => void;
}

function Choosing({ review, deciding, onLeave }: BarProps): ReactNode {
  const { draft, change, decide, isSending } = deciding;
  const me = useIdentity().id;
  const approve = useRef<HTMLButtonElement>(null);
  const [canApprove, canEdit, canAnswer] = (['approve', 'edit', 'answer'] as const).map((action) =>
    review.can.includes(action),
  );
  const edit = canEdit && (() => change({ step: 'edit' }));
  const reject = () => change({ step: 'reject' });
  const stop = review.run && (() => change({ step: 'stop' }));
  useShortcuts({
    // A decision cannot be undone, so no single key makes one: A selects, and Enter approves.
    a: canAnswer ? focusContentForm : canApprove && (() => approve.current?.focus()),
    e: edit,
    r: reject,
    s: stop,
    'mod+enter': canAnswer && submitContentForm,
    escape: onLeave,
  });

  return (
    <div className="decision-buttons">
      {canApprove && (
        <Button
          ref={approve}
          className="approve"
          tone="good"
          icon={Check}
          keys="A"
          busy={isSending}
          onClick={() => decide({ action: 'approve' })}
        >
          Approve
        </Button>
      )}
      {canAnswer && (
        <Button
          type="submit"
          form={CONTENT_FORM}
          tone="good"
          icon={Send}
          keys={SEND}
          busy={isSending}
        >
          Send answer
        </Button>
      )}
      {edit && (
        <Button icon={Pencil} keys="E" onClick={edit}>
          {draft.content === undefined ? 'Edit' : 'Resume edit'}
        </Button>
      )}
      <Button icon={X} keys="R" onClick={reject}>
        Reject
      </Button>
      {review.votes.some((vote) => vote.by.id === me && !vote.voided) && (
        <span className="muted">
          Your approval counts: {review.approvals} of {review.quorum}.
        </span>
      )}
      {stop && (
        <Button className="apart" tone="quiet" icon={OctagonX} keys="S" onClick={stop}>
          <span>
            Stop<span className="wide-only"> the run</span>
          </span>
        </Button>
      )}
    </div>
  );
}

function consequenceOf({ run, kind }: Review, isFinal: boolean): string {
  if (!run) return 'The requester is told your reason.';
  if (isFinal) return 'The run ends here. What it has already released is kept.';
  if (kind === 'input') return 'Rejecting the question fails its task.';
  if (kind === 'tool_call') return 'The tool is not called, and the run is told your reason.';
  return run.attempt < run.maxAttempts
    ? 'The next attempt is given your reason, word for word.'
    : 'This is the last attempt, so rejecting it fails the task.';
}

function Rejecting({ review, deciding, onLeave }: BarProps): ReactNode {
  const { draft, change, decide, isSending } = deciding;
  const isFinal = draft.step === 'stop';
  const reason = draft.reason?.trim() ? draft.reason : undefined;
  const excess = (reason?.length ?? 0) - LONGEST_REASON;
  const send = () => decide({ action: 'reject', reason, final: isFinal || undefined });
  function back(): void {
    change({ step: undefined });
    onLeave();
  }
  useShortcuts({ 'mod+enter': send, escape: back });

  return (
    <>
      <div className="field">
        <label className="field-name" htmlFor="reason">
          {isFinal ? 'Why stop the run?' : 'Why reject it?'}
        </label>
        <p id="consequence" className="field-hint">
          {consequenceOf(review, isFinal)}
        </p>
        <textarea
          id="reason"
          aria-describedby="consequence"
          autoFocus
          rows={3}
          dir="auto"
          value={draft.reason ?? ''}
          onChange={(event) => change({ reason: event.target.value })}
        />
        {excess > 0 && <p className="field-fault">This is too long by {excess} characters.</p>}
      </div>
      <div className="decision-buttons">
        <Button
          tone="bad"
          icon={isFinal ? OctagonX : X}
          keys={SEND}
          busy={isSending}
          onClick={send}
        >
          {isFinal ? 'Reject and stop the run' : 'Send rejection'}
        </Button>
        <Button keys="Esc" onClick={back}>
          Back
        </Button>
      </div>
    </>
  );
}

function Editing({ deciding: { change }, onLeave }: BarProps): ReactNode {
  function leave(isDiscarding: boolean): void {
    change(isDiscarding ? DISCARDED : { step: undefined });
    onLeave();
  }
  useShortcuts({ 'mod+enter': submitContentForm, escape: () => leave(false) });
  return (
    <div className="decision-buttons">
      <Button type="submit" form={CONTENT_FORM} tone="accent" icon={ArrowRight} keys={SEND}>
        Review changes
      </Button>
      <Button keys="Esc" onClick={() => leave(false)}>
        Back
      </Button>
      <Button className="apart" tone="quiet" onClick={() => leave(true)}>
        Discard
      </Button>
    </div>
  );
}

function Confirming({ review, deciding }: BarProps): ReactNode {
  const { draft, change, decide, isSending } = deciding;
  const isChanged = draft.content !== undefined && !isSame(draft.content, review.content);
  const send = () => decide({ action: 'edit', content: draft.content });
  const back = () => change({ step: 'edit' });
  useShortcuts({ 'mod+enter': isChanged && send, escape: back });
  return (
    <div className="decision-buttons">
      <Button tone="good" icon={Check} keys={SEND} busy={isSending || !isChanged} onClick={send}>
        Approve with edits
      </Button>
      <Button keys="Esc" onClick={back}>
        Keep editing
      </Button>
      {review.approvals > 0 && (
        <span className="muted">Earlier approvals will no longer count.</span>
      )}
    </div>
  );
}

const STEPS = { reject: Rejecting, stop: Rejecting, edit: Editing, confirm: Confirming };

export function DecisionBar(props: BarProps): ReactNode {
  const { draft, error } = props.deciding;
  const Step = draft.step ? STEPS[draft.step] : Choosing;
  return (
    <section
      className="decision-bar"
      aria-label="Decide"
      // The second half of a double click would land on the next step, or on the next review.
      onClickCapture={(event) => {
        if (event.detail < 2 || event.target instanceof HTMLTextAreaElement) return;
        event.preventDefault();
        event.stopPropagation();
      }}
    >
      <div className="stack">
        <Refusal error={error} />
        <Step {...props} />
      </div>
    </section>
  );
}
