// Serves the tasks of the pipelines in this folder until it is stopped. They are plain functions,
// so that the examples need no model.
import { serveWorkers } from '@countersign/sdk';

const WISH_LIST = [
  { name: 'Room', cost: 2200 },
  { name: 'Lunch', cost: 1400 },
  { name: 'Printing', cost: 300 },
  { name: 'Film crew', cost: 2600 },
];

/** A rejection's reason is worked in as a further sentence. */
const withNote = (text, feedback) => (feedback ? `${feedback.output} ${feedback.reason}` : text);

await serveWorkers({
  'write-announcement': ({ input, feedback }) =>
    withNote(`New this week: ${input.feature}, for every account.`, feedback),

  'write-terms': ({ input, feedback }) =>
    withNote(`We keep the data behind ${input.feature} until you delete it.`, feedback),

  'join-texts': ({ context }) => Object.values(context).join('\n\n'),

  'file-post': ({ input }) => `${input.folder}: ${input.post}`,

  // Each refusal, by the budget rule or by a person, costs the last item of the refused proposal.
  'propose-event': ({ input, feedback }) => {
    const items = feedback?.output ? feedback.output.items.slice(0, -1) : WISH_LIST;
    return { title: input.title, items, total: items.reduce((sum, { cost }) => sum + cost, 0) };
  },

  'write-order': ({ input }) => input.items.map(({ name, cost }) => `${name}: ${cost}`).join('\n'),
});
