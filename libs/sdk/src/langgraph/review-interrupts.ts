import { Command } from '@langchain/langgraph';
import { CountersignError } from '../http/errors';
import { NotReleasedError } from '../reviews/outcome';
import {
  denialOf,
  reviewCalls,
  type PausedCall,
  type ToolReviewOptions,
} from '../reviews/tool-calls';
import type { Outcome, ReviewClient } from '../reviews/types';
import { readInterrupt, type HeldAction, type Interrupt } from './interrupts';

/**
 * Reviews each tool call that `humanInTheLoopMiddleware` interrupted, and resolves with the command
 * that resumes the agent. Pass `result.__interrupt__`, or after a restart the interrupts of the
 * thread's state: the same interrupts lead to the same reviews.
 */
export async function reviewInterrupts(
  client: ReviewClient,
  interrupts: readonly Interrupt[],
  options: ToolReviewOptions = {},
): Promise<Command<unknown, never, never>> {
  if (!interrupts?.length)
    throw new CountersignError('invalid', 'There is no interrupt to review.');
  const read = interrupts.map(readInterrupt);
  const calls = read.flatMap((interrupt) =>
    interrupt.actions.map((action, index) => ({
      ...action,
      interrupt,
      pause: [interrupt.id, index],
      request: requestOf(action),
    })),
  );
  const decided = await reviewCalls(client, calls, options);

  const answers = read.map((interrupt) => {
    const decisions = decided
      .filter(({ call }) => call.interrupt === interrupt)
      .map(({ call, outcome }) => decisionOf(call, outcome, interrupt.perCall));
    return [interrupt.id, interrupt.perCall ? decisions[0] : { decisions }] as const;
  });
  return new Command({ resume: Object.fromEntries(answers) });
}

function requestOf({ name, allowed, argsSchema, description }: HeldAction): PausedCall['request'] {
  const context = description ? { description } : undefined;
  const allow = (['approve', 'edit'] as const).filter((action) => allowed.includes(action));
  if (allow.length === 0 && allowed.includes('respond')) {
    // Such a tool never runs: it is how an agent puts a question to a person.
    return {
      kind: 'input',
      prompt: `Answer the agent's call to ${name}.`,
      schema: { type: 'string' },
      context,
    };
  }
  return { allow: [...allow, 'reject'], schema: argsSchema ?? { type: 'object' }, context };
}

function decisionOf({ name, allowed }: HeldAction, outcome: Outcome, perCall: boolean): object {
  if (!outcome.released) {
    if (!allowed.includes('reject')) throw new NotReleasedError(outcome);
    return { type: 'reject', message: denialOf(outcome) };
  }
  if (outcome.status === 'answered') return { type: 'respond', message: outcome.content };
  if (!outcome.decision.edited && allowed.includes('approve')) return { type: 'approve' };
  // The name is ours, not the reviewer's: an edit changes arguments and never the tool.
  const action = { name, args: outcome.content };
  return perCall ? { type: 'edit', edited_action: action } : { type: 'edit', editedAction: action };
}
