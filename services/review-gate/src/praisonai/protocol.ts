import {
  LIMITS,
  type Duration,
  type PraisonReply,
  type PraisonRequest,
  type Review,
  type ReviewRequest,
} from '@countersign/contracts';

/** The client polls every 5 s and gives up after 300. A later decision would reach nobody. */
const DEFAULT_TIMEOUT_SECONDS = 290;

/** Where the client cuts an output, counting code points as Python does. */
const CUT_AT = 4000;

const CUT_WARNING =
  'Warning: PraisonAI sends only the first 4,000 characters of an output, so this one may have ' +
  'been cut. Approving releases all of it, including any part that is not shown.\n\n';

/** A longer question is still shown, as part of the context. */
const LONGEST_QUESTION = LIMITS.promptLength - CUT_WARNING.length;

export function reviewRequestOf(
  sent: PraisonRequest,
  timeout: Duration = DEFAULT_TIMEOUT_SECONDS,
): ReviewRequest {
  const { tool_name: tool, context, agent_name: agent, session_id: session } = sent;
  const isOutput = context?.kind === 'task_output_review';
  const name = isOutput ? tool.replace(/^task_output:(?=.)/, '') : tool;
  const { output, ...others } = sent.arguments;
  const asked = context?.prompt;
  const question =
    typeof asked === 'string' && asked !== '' && asked.length <= LONGEST_QUESTION
      ? asked
      : `Approve the ${isOutput ? 'output of task' : 'call of tool'} ${name}?`;
  const mayBeCut =
    isOutput &&
    typeof output === 'string' &&
    output.length <= 2 * CUT_AT &&
    [...output].length === CUT_AT;
  const isOutputAlone = isOutput && output !== undefined && Object.keys(others).length === 0;

  return {
    kind: isOutput ? 'output' : 'tool_call',
    name,
    prompt: mayBeCut ? CUT_WARNING + question : question,
    content: isOutputAlone ? output : sent.arguments,
    context,
    labels: { source: 'praisonai', ...(agent && { agent }), ...(session && { session }) },
    riskLevel: sent.risk_level,
    // The client releases its own copy, so an edit would release the original.
    allow: ['approve', 'reject'],
    requirePerson: true,
    timeout,
  };
}

export function replyOf({ status, decision, receipt }: Review): PraisonReply {
  if (!decision) return { status: 'pending' };
  return {
    status,
    // A review opened on another route may have been edited, or approved by a rule.
    approved: status === 'approved' && !decision.edited && decision.by.type === 'reviewer',
    reason: decision.reason ?? `The review was ${status}.`,
    approver: decision.by.id ?? decision.by.type,
    receipt,
  };
}
