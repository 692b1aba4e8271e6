import { EventLog } from '@countersign/bus';
import type { Key, ReviewEvent } from '@countersign/contracts';
import { Injectable } from '@nestjs/common';
import { keyOf, ReviewIndex } from '../listing/review-index';
import type { KeptReview, ReviewState } from '../rules/state';

/** With the closed review when this replica closed it; with nothing when it has to be read. */
type Wake = (state?: ReviewState) => void;

/** Holds requests until their review closes. A waiter costs no broker traffic while it waits. */
@Injectable()
export class WaitingRoom {
  private readonly waiters = new Map<string, Set<Wake>>();

  constructor(
    private readonly log: EventLog<ReviewState, ReviewEvent>,
    private readonly index: ReviewIndex,
  ) {
    log.on('appended', (key, { event, state }) => {
      if (event?.type === 'decided') this.wake(key, state);
    });
    index.model.on('received', ({ type, data }) => {
      if (type === 'decided' || type === 'removed') this.wake(data);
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
      return admit((await seat.woken) ?? (await this.log.load(key)).state);
    } finally {
      seat.leave();
    }
  }

  private seat(key: Key, ms: number, signal: AbortSignal) {
    let wake: Wake = () => undefined;
    const woken = new Promise<ReviewState>((resolve) => (wake = resolve));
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

  private wake(key: Key, state?: ReviewState): void {
    for (const wake of this.waiters.get(keyOf(key)) ?? []) wake(state);
  }
}
