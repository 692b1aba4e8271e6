import { aLetter } from '../routing/notice.fixture';
import { afterAttempt, deliveryKey, dismissed } from './delivery';
import { DeliveryFailure } from './failure';

const policy = { attempts: 2, delayMs: 1000, maxDelayMs: 1000 };
const notice = aLetter('opened');
const now = Date.parse('2026-01-31T09:00:00Z');
const down = new DeliveryFailure('It is down.');

const tried = (before, failure?, progress = {}) =>
  afterAttempt(before, { channel: 'ops', notice, progress, failure, now, draw: 0 }, policy);

test('an event is one delivery for each channel, whoever tries it', () => {
  expect(deliveryKey('ops', notice)).toEqual(deliveryKey('ops', aLetter('opened')));
  expect(deliveryKey('ops', notice)).not.toEqual(deliveryKey('legal', notice));
});

test('a delivery is retried until its attempts are spent, and then waits for an admin', () => {
  const first = tried(undefined, down);
  expect(first).toMatchObject({
    status: 'retrying',
    attempts: 1,
    nextAttemptAt: '2026-01-31T09:00:01.000Z',
  });
  const second = tried(first, down);
  expect(second).toMatchObject({ status: 'failed', attempts: 2, cause: 'It is down.' });
  expect(second.nextAttemptAt).toBeUndefined();
  expect(tried(second)).toMatchObject({ status: 'delivered', attempts: 3 });
});

test("a failed delivery stays failed after an admin's retry fails, though attempts remain", () => {
  const failed = { ...tried(undefined, down), status: 'failed', attempts: 0 };
  expect(tried(failed, down).status).toBe('failed');
});

test('an attempt that crosses with a success or a dismissal reopens nothing', () => {
  const givenUp = dismissed(tried(undefined, down), { dismissedBy: 'admin' }, now);
  expect(tried(tried(undefined), down)).toBeUndefined();
  expect(tried(givenUp, down)).toBeUndefined();
  expect(dismissed(tried(undefined), { dismissedBy: 'admin' }, now)).toBeUndefined();
});

test('who has been reached is kept for the next attempt, and no longer', () => {
  const progress = { reached: ['a1'] };
  expect(tried(undefined, down, progress).reached).toEqual(['a1']);
  expect(tried(undefined, undefined, progress).reached).toBeUndefined();
});
