import { EventLog } from '@countersign/bus';
import type { Key, ReviewEvent } from '@countersign/contracts';
import { Injectable } from '@nestjs/common';
import { keyOf, ReviewIndex } from '../listing/review-index';
import type { KeptReview, ReviewState } from '../rules/state';

/** The event that closed a review, with the closed review if this replica has just written it. */
interface Closure {
  sequence: number;
  state?: ReviewState;
}

/** With nothing when the wait is over. */
type Wake = (closure?: Closure) => void;

/** Holds requests until their review closes. A waiter costs no broker traffic while it waits. */
@Injectable()
export class WaitingRoom {
  private readonly waiters = new Map<string, Set<Wake>>();

  constructor(
    private readonly log: EventLog<ReviewState, ReviewEvent>,
    private readonly index: ReviewIndex,
  ) {
    log.on('appended', (key, outcome) => {
      if (outcome.event?.type === 'decided') this.wake(key, outcome);
    });
    index.model.on('received', ({ type, data, sequence }) => {
      if (type === 'decided' || type === 'removed') this.wake(data, { sequence });
    });
  }

  /** The review once it has closed, or as it is after `ms`. `admit` throws for a stranger. */
  async wait(
    key: Key,
    { ms, signal }: { ms: number; signal: AbortSignal },
    admit: (state: ReviewState) => KeptReview,
  ): Promise<KeptReview> {
    // The seat is taken before the review is read, so no decision can fall between the two.
    const seat = this.seat(key, ms, signal);
    try {
      const known = this.log.peek(key);
      const isCurrent = known && this.index.hasNothingAfter(key, known.sequence);
      const review = admit((isCurrent ? known : await this.log.load(key)).state);
      if (review.decided) return review;
      const closure = await seat.woken;
      if (!closure) return admit((await this.log.load(key)).state);
      return admit(closure.state ?? (await this.log.loadThrough(key, closure.sequence)).state);
    } finally {
      seat.leave();
    }
  }

  private seat(key: Key, ms: number, signal: AbortSignal) {
    let wake: Wake = () => undefined;
    const woken = new Promise<Closure | undefined>((resolve) => (wake = resolve));
    const giveUp = () => wake();
    const timer = setTimeout(giveUp, signal.aborted ? 0 : ms);
    signal.addEventListener('abort', giveUp);
    const name = keyOf(key);
    const row = this.waiters.get(name) ?? new Set();
    this.waiters.set(name, row.add(wake));

    const leave = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
      row.delete(wake);
      if (row.size === 0) this.waiters.delete(name);
    };
    return { woken, leave };
  }

  private wake(key: Key, closure: Closure): void {
    for (const wake of this.waiters.get(keyOf(key)) ?? []) wake(closure);
  }
}
