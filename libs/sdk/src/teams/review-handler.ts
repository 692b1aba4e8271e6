import type { Identity, ReviewKind, Session } from '@countersign/contracts';
import { CountersignError, HttpClient } from '../http';
import { abortable } from '../http/retry';
import { Countersign, type CountersignOptions, type ReviewState } from '../reviews';
import type { Verdict } from './review';

/** How often a handler is asked about one review, when the gate refuses what it decides. */
const MOST_TRIES = 3;

const DECISIONS: readonly unknown[] = ['approve', 'reject', 'edit', 'answer'];

export interface ReviewTurn {
  /** The review, with its task (`name`), `prompt`, `context` and attempt (`run`). */
  review: ReviewState;
  /** Why the gate refused the handler's last decision, such as an edit against the schema. */
  refusal?: string;
  /** Aborted when the review closes some other way. */
  signal: AbortSignal;
}

/** Decides a run's reviews from your own code. Its votes are those of `reviewerToken`. */
export interface ReviewHandler {
  (output: unknown, turn: ReviewTurn): Verdict | PromiseLike<Verdict>;
  /** By default outputs alone: one written for those must not approve a tool call unawares. */
  kinds?: readonly ReviewKind[];
}

export interface HandlerOptions extends CountersignOptions {
  reviewHandler?: ReviewHandler;
  /** A reviewer other than the run's starter. By default `COUNTERSIGN_REVIEWER_TOKEN`. */
  reviewerToken?: string;
  /** Told when the handler fails. The review then stays open for a person. By default it is logged. */
  onHandlerError?: (error: unknown, reviewId: string) => void;
}

/** Puts the reviews of one run to a handler, and its verdicts to the gate. */
export class Reviewer {
  readonly #turns = new Map<string, AbortController>();

  private constructor(
    private readonly gate: Countersign,
    private readonly handler: ReviewHandler,
    private readonly onError: (error: unknown, reviewId: string) => void,
  ) {}

  /** Refuses a token that could never decide, since the run would wait for it for ever. */
  static async signIn(
    handler: ReviewHandler,
    options: HandlerOptions & { namespace: string },
    signal?: AbortSignal,
  ): Promise<Reviewer> {
    const { namespace, onHandlerError = logHandlerError } = options;
    const token = (options.reviewerToken ?? process.env.COUNTERSIGN_REVIEWER_TOKEN)?.trim();
    if (!token) {
      throw unusable(
        'is missing. Set it or COUNTERSIGN_REVIEWER_TOKEN, which `countersign dev` prints',
      );
    }
    const [starter, reviewer] = await Promise.all([
      identityOf(options, signal),
      identityOf({ ...options, token }, signal),
    ]);
    if (!reviewer) throw unusable('is not known to the gate');
    if (reviewer.id === starter?.id) {
      throw unusable(
        `belongs to ${reviewer.id}, who starts the run and so may not decide its reviews`,
      );
    }
    const roles = Object.entries(reviewer.roles).filter(([name]) =>
      [namespace, '*'].includes(name),
    );
    if (!roles.some(([, held]) => held.includes('reviewer'))) {
      throw unusable(
        `belongs to ${reviewer.id}, who is not a reviewer in the namespace ${namespace}`,
      );
    }
    const gate = new Countersign({ ...options, token, retryForMs: Infinity });
    return new Reviewer(gate, handler, onHandlerError);
  }

  /** Returns at once: a slow decision must hold up no other. */
  opened(id: string): void {
    const turn = new AbortController();
    this.#turns.set(id, turn);
    this.#decide(id, turn.signal).catch((error: unknown) => {
      if (!turn.signal.aborted) this.onError(error, id);
    });
  }

  closed(id: string): void {
    this.#turns.get(id)?.abort();
    this.#turns.delete(id);
  }

  leave(): void {
    for (const id of this.#turns.keys()) this.closed(id);
  }

  async #decide(id: string, signal: AbortSignal): Promise<void> {
    let refusal: CountersignError | undefined;
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const review = await this.#ours(id, signal);
      if (!review) return;
      const turn = { review, refusal: refusal?.message, signal };
      const verdict = await abortable(Promise.resolve(this.handler(review.content, turn)), signal);
      if (verdict?.action === 'skip') return;
      if (!DECISIONS.includes(verdict?.action)) {
        const message = 'A reviewHandler must return Review.approve(), reject(), edit() or skip().';
        throw new CountersignError('invalid', message);
      }
      try {
        // The digest ties the verdict to the version that the handler saw.
        await this.gate.decide(id, { ...verdict, digest: review.digest }, { signal });
        return;
      } catch (error) {
        if (!(error instanceof CountersignError)) throw error;
        refusal = error;
      }
    }
    throw refusal as CountersignError;
  }

  /** The review, if it is open and both the reviewer's and the handler's to decide. */
  async #ours(id: string, signal: AbortSignal): Promise<ReviewState | undefined> {
    const { kinds = ['output'] } = this.handler;
    try {
      const review = await this.gate.get(id, { signal });
      return review.can.includes('reject') && kinds.includes(review.kind) ? review : undefined;
    } catch (error) {
      const isOthers = error instanceof CountersignError && [403, 404].includes(error.status ?? 0);
      if (isOthers) return undefined;
      throw error;
    }
  }
}

async function identityOf(
  options: CountersignOptions,
  signal?: AbortSignal,
): Promise<Identity | undefined> {
  try {
    return (await new HttpClient(options).get<Session>('/auth/session', { signal })).identity;
  } catch (error) {
    if (error instanceof CountersignError && error.status === 401) return undefined;
    throw error;
  }
}

function unusable(cause: string): CountersignError {
  return new CountersignError(
    'invalid_reviewer_token',
    `The reviewHandler's reviewerToken ${cause}.`,
  );
}

function logHandlerError(error: unknown, reviewId: string): void {
  console.error(`The reviewHandler failed, so review ${reviewId} waits for a person.`, error);
}
