import { randomUUID } from 'node:crypto';
import { checkedId } from '../http/address';
import { CountersignError } from '../http/errors';
import { DEFAULT_REJECTION, NotReleasedError } from './outcome';
import type { Abortable, Released, ReviewClient, ReviewKey, ReviewRequest } from './types';

const LAST_ATTEMPT = 'This is the last attempt: there will be no redraft.';

/** What a redraft has to go on. */
export interface Feedback<Content> {
  /** Which attempt is to be written, from 2. */
  attempt: number;
  /** The reviewer's exact words. */
  reason: string;
  /** The draft that was rejected. */
  rejected: Content;
}

export interface RedraftOptions extends Abortable {
  /** How many drafts may be written in all: 3 by default. */
  maxAttempts?: number;
}

/**
 * Drafts, and redrafts after each rejection, until a draft is approved. Throws `NotReleasedError`
 * when the attempts are spent, a rejection is final, or a review expires or is cancelled.
 *
 * Attempt N is the review `ID-N`. With an `id`, a restarted program resumes where it was, and
 * `draft` is not called again for an attempt that was submitted.
 */
export async function reviewUntilApproved<Content>(
  client: ReviewClient,
  request: Omit<ReviewRequest<Content>, 'content'>,
  draft: (feedback?: Feedback<Content>) => Content | Promise<Content>,
  { maxAttempts = 3, signal }: RedraftOptions = {},
): Promise<Released<Content> & { attempts: number }> {
  if (!Number.isInteger(maxAttempts) || maxAttempts < 1) {
    throw new CountersignError('invalid', 'maxAttempts must be a whole number, at least 1.');
  }
  const { id: stem = randomUUID(), namespace, name } = request;
  checkedId(`${stem}-${maxAttempts}`, 'id, with the number of the attempt added,');

  let feedback: Feedback<Content> | undefined;
  let { revises } = request;
  for (let attempt = 1; ; attempt++) {
    const id = `${stem}-${attempt}`;
    const isLast = attempt === maxAttempts;
    const question = request.prompt ?? `Approve the output of ${name}?`;
    const prompt = isLast ? `${question}\n\n${LAST_ATTEMPT}` : question;

    signal?.throwIfAborted();
    const key = namespace ? { namespace, id } : id;
    const found = request.id ? await submitted<Content>(client, key, signal) : undefined;
    const content = found ? found.content : await draft(feedback);
    // A found draft is sent again, so that the gate confirms the review to be this very request.
    const outcome = await client.review({ ...request, id, prompt, revises, content }, { signal });

    if (outcome.released) return { ...outcome, attempts: attempt };
    if (outcome.status !== 'rejected' || outcome.decision.final)
      throw new NotReleasedError(outcome);
    if (isLast) {
      const what = `Attempt ${attempt} of ${maxAttempts} at ${name} was rejected`;
      throw new NotReleasedError(outcome, 'attempts_spent', what);
    }
    feedback = {
      attempt: attempt + 1,
      reason: outcome.reason || DEFAULT_REJECTION,
      rejected: content,
    };
    revises = id;
  }
}

async function submitted<Content>(
  client: ReviewClient,
  key: ReviewKey,
  signal?: AbortSignal,
): Promise<{ content: Content } | undefined> {
  try {
    const { content, submittedContent = content } = await client.get<Content>(key, { signal });
    return { content: submittedContent as Content };
  } catch (error) {
    if (error instanceof CountersignError && error.status === 404) return undefined;
    throw error;
  }
}
