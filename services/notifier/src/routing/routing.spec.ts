import { aChannel, aDecision, aLetter, aReview, people } from './notice.fixture';
import { listensFor, needsReview, wants } from './routing';

function carries(settings, event, review = aReview(), data = {}) {
  const channel = aChannel(settings);
  const notice = aLetter(event, review, data);
  return listensFor(channel, notice) && wants(channel, notice, review, people);
}

const EVENTS = ['opened', 'voted', 'reminded', 'escalated', 'reassigned', 'decided', 'run_failed'];
const heardBy = (settings) =>
  EVENTS.filter((event) => listensFor(aChannel(settings), aLetter(event)));

test('by default people hear what asks them to act, and a webhook hears outcomes too', () => {
  const asking = ['opened', 'reminded', 'escalated', 'reassigned'];
  expect(heardBy({ type: 'mail' })).toEqual(asking);
  expect(heardBy({ type: 'webhook' })).toEqual([...asking, 'decided', 'run_failed']);
  expect(heardBy({ events: ['decided'] })).toEqual(['decided']);
});

test('a channel limited to namespaces hears nothing from the others', () => {
  expect(heardBy({ type: 'webhook', namespaces: ['other'] })).toEqual([]);
  expect(carries({ namespaces: ['other', 'default'] }, 'opened')).toBe(true);
});

test('a review that a rule or sampling settles asks nobody, and only a webhook hears its outcome', () => {
  const settled = aReview({ referral: undefined, decision: aDecision({ by: { type: 'rule' } }) });
  const events = ['opened', 'decided'];
  for (const type of ['slack', 'teams', 'mail', 'webhook']) {
    expect(carries({ type, events }, 'opened', settled)).toBe(false);
    expect(carries({ type, events }, 'decided', settled)).toBe(type === 'webhook');
  }
});

test('people are not reminded of a review that has closed meanwhile, but still learn of it', () => {
  const closed = aReview({ decision: aDecision() });
  expect(carries({}, 'reminded', closed)).toBe(false);
  expect(carries({}, 'opened', closed)).toBe(true);
});

test.each([
  [['legal'], ['legal'], true],
  [['legal'], [], true],
  [['legal-1'], ['legal'], true],
  [['legal'], ['leads'], false],
  [['legal'], ['legal-1'], false],
])('a channel for %j and a review addressed to %j: %s', (reviewers, addressed, expected) => {
  expect(carries({ reviewers }, 'opened', aReview({ reviewers: addressed }))).toBe(expected);
});

test('an escalation goes to the channels of those who join', () => {
  const review = aReview({ reviewers: ['legal', 'leads'] });
  expect(carries({ reviewers: ['leads'] }, 'escalated', review, { to: ['leads'] })).toBe(true);
  expect(carries({ reviewers: ['legal'] }, 'escalated', review, { to: ['leads'] })).toBe(false);
});

test('a match sees the review and its content as submitted, so an edit does not move the review', () => {
  const match = 'review.name == "refund" && content.amount > 100';
  expect(carries({ match }, 'opened', aReview({ content: { amount: 101 } }))).toBe(true);
  expect(carries({ match }, 'opened', aReview({ content: { amount: 100 } }))).toBe(false);
  const edited = aReview({ content: { amount: 1 }, submittedContent: { amount: 101 } });
  expect(carries({ match }, 'reminded', edited)).toBe(true);
});

test('a match that cannot be evaluated fails the delivery for good, and says why', () => {
  expect(() => carries({ match: 'review.labels.team == "legal"' }, 'opened')).toThrow(
    expect.objectContaining({
      message: "The channel's match could not be evaluated: field not found: team.",
      advice: { isFinal: true },
    }),
  );
});

test('only a webhook that routes by event and namespace alone does without the gate', () => {
  const settings = [{}, { match: 'true' }, { reviewers: ['legal'] }, { type: 'teams' as const }];
  const needs = settings.map((each) => needsReview(aChannel({ type: 'webhook', ...each })));
  expect(needs).toEqual([false, true, true, true]);
});
