// A Vercel AI SDK tool that runs only once a person has approved the call.
import { Countersign } from '@countersign/sdk';
import { reviewToolApprovals } from '@countersign/sdk/ai';
import { generateText, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { z } from 'zod';

// A script stands in for the model, so that this runs without a key. Put your own model here.
const call = { toolCallId: '1', toolName: 'refund', input: '{"order":"A-1042","amount":120}' };
const model = new MockLanguageModelV3({
  doGenerate: async ({ prompt }) => {
    const { output } = prompt.at(-1).content[0];
    return {
      content: [
        output
          ? { type: 'text', text: output.value ?? output.reason }
          : { type: 'tool-call', ...call },
      ],
      finishReason: { unified: output ? 'stop' : 'tool-calls' },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    };
  },
});

const refund = tool({
  description: 'Refunds an order.',
  inputSchema: z.object({ order: z.string(), amount: z.number() }),
  needsApproval: true,
  execute: ({ order, amount }) => `Refunded ${amount} for ${order}.`,
});

const countersign = new Countersign();
const messages = [{ role: 'user', content: 'Refund order A-1042.' }];

for (;;) {
  const result = await generateText({ model, tools: { refund }, messages });
  const approvals = await reviewToolApprovals(countersign, result, {
    review: { requirePerson: true },
  });
  if (!approvals) {
    console.log(result.text);
    break;
  }
  messages.push(...result.response.messages, approvals);
}
