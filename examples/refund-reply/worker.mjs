// Serves the two tasks of pipeline.yaml until it is stopped. The drafter is a template with a few
// editing rules, so that the example needs no model. ../with-a-model has one that does.
import { serveWorkers } from '@countersign/sdk';

const APOLOGY = 'We are sorry that your order let you down.';
const SMALL_TALK = 'Thank you for getting in touch, and for your patience while we looked into it.';

function firstDraft({ order, amount }) {
  const refund = `We have refunded ${amount} for order ${order}. It should reach you within 5 days.`;
  return ['Hello,', SMALL_TALK, refund, 'Best wishes,\nCustomer care'].join('\n\n');
}

const addAtStart = (reply, sentence) => reply.replace('\n\n', () => `\n\n${sentence}\n\n`);
const addAtEnd = (reply, sentence) =>
  reply.replace(/\n\n(?![^]*\n\n)/, () => `\n\n${sentence}\n\n`);

/** What a reason may ask for, and the edit that does it. */
const EDITS = [
  [/apolog|sorry|warm/i, (reply) => (reply.includes(APOLOGY) ? reply : addAtStart(reply, APOLOGY))],
  [/short|brief|too long/i, (reply) => reply.replace(`${SMALL_TALK}\n\n`, '')],
  [
    /\bformal/i,
    (reply) => reply.replace('Hello,', 'Dear customer,').replace('Best wishes', 'Yours faithfully'),
  ],
  [/\d+ (working |business )?days?/i, (reply, [days]) => reply.replace(/(?<=within )[^.]+/, days)],
  [
    /(\d+) ?% (voucher|discount)/i,
    (reply, [, percent]) => addAtEnd(reply, `Your next order is ${percent}% off.`),
  ],
];

function redraft({ output: rejected, reason }) {
  const edited = EDITS.reduce((reply, [pattern, edit]) => {
    const match = pattern.exec(reason);
    return match ? edit(reply, match) : reply;
  }, rejected);
  return edited === rejected ? addAtEnd(rejected, reason) : edited;
}

await serveWorkers({
  'draft-refund-reply': ({ input, feedback }) =>
    feedback?.source === 'review' ? redraft(feedback) : firstDraft(input),

  // Here your program would hand the reply to its mail server, with `idempotencyKey`.
  'send-refund-reply': ({ input }) => input.body,
});
