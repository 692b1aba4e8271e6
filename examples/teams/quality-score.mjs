// A score sends only borderline work to a person. Good listings are approved and poor ones are
// written again, and the audit log records each of those verdicts too.
import { consoleReviewHandler, Review, Task, Team } from '@countersign/sdk';

const PRODUCTS = {
  lamp: { size: '42 cm', material: 'brass', weight: '1.2 kg', colour: 'green' },
  rug: { size: '2 × 3 m', material: 'wool', weight: '9 kg', colour: 'red' },
  vase: { size: '30 cm', material: 'glass' },
};
const WANTED = ['size', 'material', 'weight', 'colour'];

/** The share of the facts that a buyer wants which the listing states. */
const scoreOf = (listing) => WANTED.filter((fact) => listing.includes(fact)).length / WANTED.length;

const tasks = Object.entries(PRODUCTS).map(
  ([name, facts]) =>
    new Task({
      name,
      description: `Write the listing of the ${name}.`,
      run: ({ feedback }) => {
        // The rug's first listing is a careless one, to show a redraft.
        if (name === 'rug' && !feedback) return 'A nice rug.';
        const details = Object.entries(facts).map(([fact, value]) => `${fact} ${value}`);
        return `A ${name}: ${details.join(', ')}.`;
      },
    }),
);

const team = new Team({
  name: 'quality-score',
  process: 'workflow',
  tasks,
  hooks: {
    beforeReview(listing) {
      const score = scoreOf(listing);
      if (score >= 0.75) return Review.approve(`Scored ${score}.`);
      if (score <= 0.25) return Review.reject(`Scored ${score}. State ${WANTED.join(', ')}.`);
      return Review.skip();
    },
  },
  reviewHandler: consoleReviewHandler(),
});

const run = await team.start();
for (const { name, status, attempts, output } of run.tasks) {
  console.log(`${name}, attempt ${attempts}: ${output ?? status}`);
}
process.exitCode = run.status === 'completed' ? 0 : 1;
