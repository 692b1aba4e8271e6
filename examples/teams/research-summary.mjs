// Research, then a summary. You review the research at this terminal: edit it, and the summary is
// made from your edit. The agents are plain functions, so that the example needs no model.
import { Agent, consoleReviewHandler, Task, Team } from '@countersign/sdk';

const TICKETS = [
  { topic: 'Late delivery', count: 41 },
  { topic: 'Wrong size', count: 17 },
  { topic: 'Damaged box', count: 6 },
];

const researcher = new Agent({
  name: 'researcher',
  run: ({ feedback }) => {
    const findings = TICKETS.map(({ topic, count }) => `${topic}: ${count} tickets`);
    return [...findings, ...(feedback ? [`To look into: ${feedback.reason}`] : [])].join('\n');
  },
});

const research = new Task({
  name: 'research',
  agent: researcher,
  description: 'List what customers complained about in {{month}}, the most common first.',
  humanInput: true,
});

const summary = new Task({
  name: 'summary',
  context: [research],
  run: ({ outputOf, variables }) => {
    const [first, ...others] = outputOf(research).split('\n');
    return `${variables.month} was led by "${first}", ahead of ${others.length} more.`;
  },
});

const team = new Team({
  name: 'research-summary',
  variables: { month: 'March' },
  tasks: [research, summary],
  reviewHandler: consoleReviewHandler(),
});

const run = await team.start();
console.log(run.outputOf(summary) ?? `The run ${run.status}: ${run.error}`);
process.exitCode = run.status === 'completed' ? 0 : 1;
