// What `npm start` runs: it starts pipeline.yaml, or finds the run that is still open, and says
// where each draft waits.
import { readFileSync } from 'node:fs';
import { Runs } from '@countersign/sdk';
import { parse } from 'yaml';

const { COUNTERSIGN_URL: url, COUNTERSIGN_REVIEWER_TOKEN: reviewerToken } = process.env;
const pipeline = parse(readFileSync(new URL('pipeline.yaml', import.meta.url), 'utf8'));
const runs = new Runs();

const { value: latest } = await runs.list({ pipeline: pipeline.name }).next();
const isOpen = latest?.status === 'running' || latest?.status === 'waiting';
const run = isOpen ? latest : await runs.start({ pipeline });

let announced;
for await (const _event of runs.events(run)) {
  const [draft] = (await runs.get(run)).tasks;
  const review = draft.reviews.at(-1);
  if (draft.waitingFor !== 'review' || review === announced) continue;
  announced = review;
  console.log(`
Draft ${draft.attempts} of a refund reply waits for your decision. A small script wrote it, not a model.
  In the browser:      ${url}/reviews/${run.namespace}/${review}#token=${reviewerToken}
  In another terminal: npm run countersign -- review
Reject it with a reason such as "apologise" or "shorter", and it is redrafted.
`);
}

const { status, output, error } = await runs.get(run);
console.log(
  status === 'completed'
    ? `\nThe reply was released to the next task:\n\n${output}\n`
    : `\nNothing was released: the run ${status}. ${error ?? ''}\n`,
);
console.log('See who decided what: npm run countersign -- audit tail --from 0\n');
