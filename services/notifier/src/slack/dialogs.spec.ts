import { aReview, DIGEST } from '../routing/notice.fixture';
import { decisionOf, editDialog, rejectDialog } from './dialogs';
import { viewRefusal } from './slack-limits.fixture';
import { FakeSlack } from './slack.fixture';

const post = { channel: 'C1', ts: '1.0' };
const state = { channel: 'ops', namespace: 'default', id: 'r1', digest: DIGEST, post };
const run = { id: 'run1', pipeline: 'refunds', task: 'draft', attempt: 1, maxAttempts: 3 };

function submitted(dialog, typed = {}) {
  expect(viewRefusal(dialog)).toBeUndefined();
  const { view } = new FakeSlack().submission(dialog, 'U1', typed);
  return decisionOf(view.callback_id, JSON.parse(view.private_metadata), view.state.values);
}

test("a rejection of a run's draft is final only if the box is ticked", () => {
  const dialog = rejectDialog(state, aReview({ run }));
  expect(submitted(dialog)).toEqual({ action: 'reject', digest: DIGEST });
  expect(submitted(dialog, { final: true }).final).toBe(true);
});

test.each([['40'], [40], [null], [''], [{ note: '返金\n"<&>"' }], ['x'.repeat(3000)]])(
  'content that is left as it is comes back exactly: %#',
  (content) => {
    expect(submitted(editDialog(state, aReview({ content }))).content).toEqual(content);
  },
);

test('an edit with a number that cannot be kept exactly is refused', () => {
  const dialog = editDialog(state, aReview({ content: { amount: 40 } }));
  expect(() => submitted(dialog, { content: '{ "amount": 9007199254740993 }' })).toThrow(/amount/);
});
