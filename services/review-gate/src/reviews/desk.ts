import { EventLog } from '@countersign/bus';
import type {
  Caller,
  CancelRequest,
  ClaimRequest,
  CommentRequest,
  DecisionRequest,
  Identity,
  Key,
  ReassignRequest,
  Review,
  ReviewEvent,
} from '@countersign/contracts';
import { Injectable } from '@nestjs/common';
import { ReviewIndex } from '../listing/review-index';
import { vetEdit } from '../policies/edits';
import { PolicyBook } from '../policies/policy-book';
import { requireReach, requireReader } from '../rules/access';
import type { Moment } from '../rules/closing';
import { Roster } from '../rules/roster';
import { kept, type KeptReview, type ReviewState } from '../rules/state';
import { cancel, claim, comment, reassign, unclaim } from '../rules/teamwork';
import { viewOf } from '../rules/view';
import { vote } from '../rules/voting';
import { Ledger } from './ledger';
import { WaitingRoom } from './waiting-room';

/** Who acts, on which review. */
export interface Visit<Who extends Identity = Identity> {
  readonly who: Who;
  readonly key: Key;
  readonly traceparent?: string;
}

/** All that a principal can do with an open review, the same for every channel. */
@Injectable()
export class Desk {
  constructor(
    private readonly log: EventLog<ReviewState, ReviewEvent>,
    private readonly ledger: Ledger,
    private readonly waitingRoom: WaitingRoom,
    private readonly index: ReviewIndex,
    private readonly policies: PolicyBook,
    private readonly roster: Roster,
  ) {}

  /** Writes nothing, not even a timeout that is due. */
  async read({ who, key }: Visit, wait?: { ms: number; signal: AbortSignal }): Promise<Review> {
    requireReach(who, key.namespace);
    const admit = (state: ReviewState) => {
      const review = kept(state);
      requireReader(review, who);
      return review;
    };
    const review = wait
      ? await this.waitingRoom.wait(key, wait, admit)
      : admit((await this.log.load(key)).state);
    const view = viewOf(review, who, Date.now());
    // A waiter wants the decision at once, and before any redraft.
    if (view.status === 'rejected' && !wait) view.revisedBy = await this.index.revisionOf(key);
    return view;
  }

  decide(visit: Visit<Caller>, decision: DecisionRequest): Promise<Review> {
    const ballot = { caller: visit.who, decision, vetEdit: vetEdit.bind(null, this.policies) };
    return this.act(visit, (review, moment) => vote(review, ballot, moment));
  }

  cancel(visit: Visit, request: CancelRequest): Promise<Review> {
    return this.act(visit, (review, moment) => cancel(review, visit.who, request, moment));
  }

  claim(visit: Visit, request: ClaimRequest): Promise<Review> {
    return this.act(visit, (review, { now }) => claim(review, visit.who, request, now));
  }

  unclaim(visit: Visit): Promise<Review> {
    return this.act(visit, (review, { now }) => unclaim(review, visit.who, now));
  }

  comment(visit: Visit, request: CommentRequest): Promise<Review> {
    return this.act(visit, (review, { now }) => comment(review, visit.who, request, now));
  }

  reassign(visit: Visit, request: ReassignRequest): Promise<Review> {
    const withRoster = { ...request, roster: this.roster };
    return this.act(visit, (review, { now }) => reassign(review, visit.who, withRoster, now));
  }

  private async act(
    { who, key, traceparent }: Visit,
    rule: (review: KeptReview, moment: Moment) => ReviewEvent | undefined,
  ): Promise<Review> {
    requireReach(who, key.namespace);
    const state = await this.ledger.apply(key, (at, moment) => rule(kept(at), moment), traceparent);
    return viewOf(kept(state), who, Date.now());
  }
}
