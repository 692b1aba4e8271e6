import { EventLog } from '@countersign/bus';
import type { Key, ReviewEvent } from '@countersign/contracts';
import { Injectable } from '@nestjs/common';
import type { Moment } from '../rules/closing';
import type { ReviewState } from '../rules/state';
import { dueEvent } from '../rules/timers';
import { Notary } from './notary';

export type Rule = (state: ReviewState, moment: Moment) => ReviewEvent | undefined;

/** Runs rules against the log. */
@Injectable()
export class Ledger {
  constructor(
    private readonly log: EventLog<ReviewState, ReviewEvent>,
    private readonly notary: Notary,
  ) {}

  /** Writes what is overdue first, so that no rule acts on a review whose timer is merely late. */
  async apply(key: Key, rule: Rule, traceparent?: string): Promise<ReviewState> {
    for (;;) {
      let overdue: ReviewEvent | undefined;
      const decide = (state: ReviewState) => {
        const moment = { now: Date.now(), seal: this.notary.seal };
        overdue = dueEvent(state, moment);
        return overdue ?? rule(state, moment);
      };
      const { state } = await this.log.execute(key, decide, traceparent);
      if (!overdue) return state;
    }
  }

  /** Writes the next thing that is due, if it still is. */
  async fire(key: Key): Promise<ReviewState> {
    const { seal } = this.notary;
    const { state } = await this.log.execute(key, (at) => dueEvent(at, { now: Date.now(), seal }));
    return state;
  }
}
