/** What the adapters for agent frameworks have in common. */
import { digestOf } from '@countersign/proofs/digest';
import { toJson } from '../http/json';
import { abortable } from '../http/retry';
import { NotReleasedError } from './outcome';
import type { Abortable, Outcome, ReviewClient, ReviewRequest, Withheld } from './types';

/** The fields of a request that an adapter leaves to its user. */
export type ReviewSettings = Pick<
  ReviewRequest,
  | 'namespace'
  | 'prompt'
  | 'context'
  | 'labels'
  | 'riskLevel'
  | 'onBehalfOf'
  | 'requirePerson'
  | 'reviewers'
  | 'quorum'
  | 'timeout'
>;

export interface ToolCall {
  name: string;
  args: unknown;
}

export interface ToolReviewOptions extends Abortable {
  /** Reviewers, timeout and the like, for all calls or for each. */
  review?: ReviewSettings | ((call: ToolCall) => ReviewSettings | undefined);
  /** Gets each outcome, with its receipt, before any tool runs. If it throws, none does. */
  onDecided?: (outcome: Outcome, call: ToolCall) => unknown;
}

export interface PausedCall extends ToolCall {
  /** The framework's own name for this pause: the same after a restart, and never used again. */
  pause: unknown;
  request: Pick<ReviewRequest, 'kind' | 'allow' | 'schema' | 'context' | 'prompt'>;
}

/**
 * Reviews the calls side by side. A review's id follows from the pause and the call, so a restarted
 * agent finds its reviews again, and other arguments can never inherit an approval.
 */
export async function reviewCalls<Call extends PausedCall>(
  client: ReviewClient,
  calls: Call[],
  { review, onDecided, signal }: ToolReviewOptions,
): Promise<{ call: Call; outcome: Outcome }[]> {
  const waits = new AbortController();
  const reviewOne = async (call: Call) => {
    const { pause, name, args } = call;
    const request: ReviewRequest = {
      kind: 'tool_call',
      prompt: `Run the tool ${name} with these arguments?`,
      ...call.request,
      ...(typeof review === 'function' ? review({ name, args }) : review),
      id: digestOf(JSON.parse(toJson({ pause, name, args }))).replace('sha256:', 'call-'),
      name,
      content: args,
    };
    const outcome = await client.review(request, { signal: waits.signal });
    await onDecided?.(outcome, { name, args });
    return { call, outcome };
  };

  signal?.throwIfAborted();
  const decided = await abortable(Promise.all(calls.map(reviewOne)), signal).finally(() =>
    waits.abort(),
  );
  for (const { outcome } of decided) {
    if (!outcome.released && outcome.decision.final) throw new NotReleasedError(outcome);
  }
  return decided;
}

/** What the model is told about a call that did not run. */
export function denialOf({ status, reason }: Withheld): string {
  if (status === 'rejected') return reason || 'A reviewer rejected this call.';
  return status === 'expired'
    ? 'Nobody approved this call in time.'
    : 'The review of this call was cancelled.';
}
