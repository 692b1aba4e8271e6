import { setTimeout as sleep } from 'node:timers/promises';
import type { Clients } from './clients';
import { Dice } from './dice';

const WORKERS = 4;
/** The pace while the workload is ahead of the faults, which bounds what a fast machine stores. */
const SLOW_GAP_MS = 30;

/** Keeps the clients busy. The seed and a review's number settle what is done with it. */
export class Workload {
  /** The reviews that have been begun, apart from those that runs open. */
  reviews = 0;
  /** From this count on it goes slowly. */
  slowFrom = 0;
  /** When a review or a run last came to its end. */
  movedAt = Date.now();
  /** The reviews and runs that their clients are still busy with. */
  readonly unfinished = new Map<string, Promise<void>>();
  private isOpening = true;
  private loops: Promise<void>[] = [];

  constructor(
    private readonly clients: Clients,
    private readonly seed: string,
    private readonly fail: (error: unknown) => void,
  ) {}

  start(lanes: number) {
    const repeat = async (step: () => Promise<void>, goesOn: () => boolean) => {
      while (goesOn()) await step();
    };
    const lane = () =>
      repeat(
        () => this.next(lanes),
        () => this.isOpening,
      );
    const worker = () =>
      repeat(
        () => this.clients.work(),
        () => this.isOpening || this.unfinished.size > 0,
      );
    const loops = [
      ...Array.from({ length: lanes }, lane),
      ...Array.from({ length: WORKERS }, worker),
    ];
    this.loops = loops.map((loop) => loop.catch(this.fail));
  }

  /** Opens nothing more, and sees the rest through. */
  async finish() {
    this.isOpening = false;
    await Promise.all(this.loops);
    await this.clients.caller.finish();
  }

  private async next(lanes: number) {
    const { clients } = this;
    const number = ++this.reviews;
    const dice = new Dice(`${this.seed}/${number}`);
    const id = `review-${number}`;
    // Those that mostly wait go on beside the lanes.
    if (dice.oneIn(40)) void this.track(`run-${number}`, clients.run(`run-${number}`, dice));
    if (dice.oneIn(10)) void this.track(id, clients.reviewWithDeadline(id, dice));
    else if (dice.oneIn(10)) void this.track(id, clients.queuedReview(id, dice));
    else await this.track(id, clients.contestedReview(id, dice));
    if (this.reviews >= this.slowFrom) await sleep(dice.between(0, 2 * lanes * SLOW_GAP_MS));
  }

  private track(id: string, work: Promise<void>) {
    const ended = work.then(() => {
      this.unfinished.delete(id);
      this.movedAt = Date.now();
    }, this.fail);
    this.unfinished.set(id, ended);
    return ended;
  }
}
