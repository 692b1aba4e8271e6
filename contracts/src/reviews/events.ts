import type { EventOf } from '../cloud-event';
import { ContentRef, Key } from '../common';
import { LIMITS } from '../limits';
import { ProblemDetails } from '../problem';
import {
  AnyJson,
  Digest,
  Id,
  Nested,
  OneOf,
  optional,
  Text,
  Time,
  Whole,
} from '../validation/fields';
import type { JsonValue } from '../validation/shape';
import { CLOSED_STATUSES, Decision, ReceiptKey, Vote, type ClosedStatus } from './decision';
import { REVIEW_KINDS, RISK_LEVELS, type ReviewKind, type RiskLevel } from './request';
import { Referral, RunLink } from './review';

/** What every review event says, so that a subscriber can route it without a look-up. */
export class ReviewEventData extends Key {
  @Text('The task or tool.')
  name!: string;

  @Text('Pairs for routing.', { map: LIMITS.labels, min: 0 })
  labels!: Record<string, string>;

  @Id('The requester.')
  requestedBy!: string;

  @Time('When it happened.')
  at!: string;
}

export class ReviewOpened extends ReviewEventData {
  @OneOf('What is being decided.', REVIEW_KINDS)
  kind!: ReviewKind;

  @Text('`task_output:NAME`, `tool_call:NAME` or `input:NAME`.', { max: 512 })
  label!: string;

  @Text('The question for the reviewer.', { optional: true, max: LIMITS.promptLength })
  prompt?: string;

  @AnyJson('What is to be decided. It is not released yet.', optional)
  content?: JsonValue;

  @Nested('Replaces `content` above 256 KiB.', () => ContentRef, optional)
  contentRef?: ContentRef;

  @AnyJson('Background for the reviewer.', optional)
  context?: JsonValue;

  @Nested('Replaces `context` above 256 KiB.', () => ContentRef, optional)
  contextRef?: ContentRef;

  @Digest('Of the content.')
  digest!: string;

  @Digest('Of the request as sent.')
  requestDigest!: string;

  @OneOf('As requested.', RISK_LEVELS)
  riskLevel!: RiskLevel;

  @Text('The groups and principals addressed. Empty means every reviewer.', { list: Infinity })
  reviewers!: string[];

  @Whole('How many approvals it needs.')
  quorum!: number;

  @Time('When its timeout falls due.', optional)
  deadline?: string;

  @Nested('Set when a run opened it.', () => RunLink, optional)
  run?: RunLink;

  @Nested(
    'Why a person is asked. Absent when nobody is, and `decided` follows.',
    () => Referral,
    optional,
  )
  referral?: Referral;
}

/** A vote that leaves the review pending. The closing vote is part of `decided`. */
export class ReviewVoted extends ReviewEventData {
  @Nested('The vote.', () => Vote)
  vote!: Vote;

  @AnyJson('For an edit, the new version. It is not released yet.', optional)
  content?: JsonValue;

  @Nested('Replaces `content` above 256 KiB.', () => ContentRef, optional)
  contentRef?: ContentRef;
}

export class ReviewReminded extends ReviewEventData {
  @Whole('Which reminder this is, from 1.')
  count!: number;

  @Text('The groups and principals addressed. Empty means every reviewer.', { list: Infinity })
  reviewers!: string[];
}

export class ReviewEscalated extends ReviewEventData {
  @Whole("Which of the policy's steps this is, from 1.")
  step!: number;

  @Text('The groups and principals who join its reviewers.', { list: Infinity })
  to!: string[];
}

/** The one closing event, whatever the status. It carries all that an audit entry needs. */
export class ReviewDecided extends ReviewEventData {
  @OneOf('How it closed.', CLOSED_STATUSES)
  status!: ClosedStatus;

  @Nested('The outcome.', () => Decision)
  decision!: Decision;

  @Digest('Of the request as sent. With `requestedBy`, it tells a waiter its own review.')
  requestDigest!: string;

  @Text('A compact JWS. Verify it before acting: an event is only a notice.', { max: 65536 })
  receipt!: string;

  @Nested('The key that signed the receipt.', () => ReceiptKey)
  receiptKey!: ReceiptKey;

  @Text('`task_output:NAME`, `tool_call:NAME` or `input:NAME`.', { max: 512 })
  label!: string;

  @Digest('Of the content first submitted.')
  submittedDigest!: string;

  @Digest('Of the question, if there was one.', optional)
  promptDigest?: string;

  @Nested('Every vote, the closing one included.', () => Vote, { list: Infinity })
  votes!: Vote[];

  @Time('When it opened.')
  openedAt!: string;

  @Nested('Set when a run opened it.', () => RunLink, optional)
  run?: RunLink;

  @Text('The policy that it opened under.', optional)
  policy?: string;

  @Digest('Of that policy.', optional)
  policyDigest?: string;
}

/** The tombstone that retention leaves of a review or a run, so that its id is never reused. */
export class Removed extends Key {
  @Time('When it was removed.')
  at!: string;
}

/** Each event by the last token of its subject. */
export const REVIEW_EVENTS = {
  opened: ReviewOpened,
  voted: ReviewVoted,
  reminded: ReviewReminded,
  escalated: ReviewEscalated,
  decided: ReviewDecided,
  removed: Removed,
} as const;

export type ReviewEvent = EventOf<typeof REVIEW_EVENTS>;

/** Why a request published on NATS opened no review. */
export class RequestRefused extends ProblemDetails {
  @Text("The request's id, when it had one that could be read.", optional)
  id?: string;

  @Text('The namespace of its subject.', { max: 4096 })
  namespace!: string;

  @Text('The requester of its subject.', { max: 4096 })
  requestedBy!: string;
}
