// Draft, reject, redraft around any function. Run it again with the same order to resume.
import { Countersign, reviewUntilApproved, verifyReceipt } from '@countersign/sdk';

const [order = 'A-1042'] = process.argv.slice(2);

/** Stands where your agent would. It is a template, not a model: it appends what was asked for. */
function draft(feedback) {
  return feedback ? `${feedback.rejected} ${feedback.reason}` : `We have refunded order ${order}.`;
}

const request = { id: `reply-${order}`, name: 'reply', prompt: 'Is this safe to send?' };
const { content, receipt, attempts } = await reviewUntilApproved(new Countersign(), request, draft);

await verifyReceipt(receipt, content, { label: 'task_output:reply' });
console.log(`Attempt ${attempts}: ${content}`);
