import { judge, originOf, type Past } from './rules';

const tree = { size: 10, hasHole: false, rootAt: (size) => `root of ${size}` };
const checkpoint = (size, more = {}) => ({
  origin: 'first',
  size,
  root: `root of ${size}`,
  checkpoint: 'a note',
  ...more,
});
const signed = (size, more = {}) => ({ type: 'signed', data: checkpoint(size, more) }) as const;
const [MONDAY, FRIDAY] = ['2026-03-02T09:00:00Z', '2026-03-06T09:00:00Z'];
const restarted = (at) => ({ type: 'restarted', data: { at, reason: 'Restored' } }) as const;

describe('signing a tree', () => {
  it('starts an origin when nothing was signed before', () => {
    expect(judge(tree, {})).toEqual({ kind: 'sign' });
  });

  it('keeps the origin of a checkpoint that the tree extends', () => {
    expect(judge(tree, { published: signed(7) })).toEqual({ kind: 'sign', origin: 'first' });
  });

  it('signs nothing new until the tree grows', () => {
    const verdict = judge(tree, { published: signed(10), remembered: checkpoint(7) });
    expect(verdict).toEqual({ kind: 'published', checkpoint: checkpoint(10) });
  });

  it('carries on from its own copy when only the stored checkpoints were lost', () => {
    expect(judge(tree, { remembered: checkpoint(10) })).toEqual({ kind: 'sign', origin: 'first' });
  });

  it.each<[string, Past, string]>([
    ['is shorter than the last checkpoint', { published: signed(11) }, 'fewer than checkpoint 11'],
    ['has other entries', { published: signed(7, { root: 'other' }) }, 'root of checkpoint 7'],
    [
      'was rolled back together with its checkpoints',
      { published: signed(7), remembered: checkpoint(12) },
      'fewer than checkpoint 12',
    ],
    [
      'was rolled back again since the last consent',
      { published: restarted(MONDAY), remembered: checkpoint(12, { restartedAt: MONDAY }) },
      'fewer than checkpoint 12',
    ],
    [
      'was rolled back to an origin that had been given up',
      { published: signed(7), remembered: checkpoint(12, { restartedAt: MONDAY }) },
      'fewer than checkpoint 12',
    ],
  ])('refuses a tree that %s', (_, past, cause) => {
    const verdict = judge(tree, past);
    expect(verdict).toEqual({ kind: 'contradiction', cause: expect.stringContaining(cause) });
  });

  it('refuses a log with a hole, even with consent', () => {
    const verdict = judge({ ...tree, hasHole: true }, { published: restarted(MONDAY) });
    expect(verdict).toEqual({ kind: 'contradiction', cause: 'entry 10 is gone from the stream' });
  });

  it("starts a new origin on an operator's consent", () => {
    const remembered = checkpoint(12, { restartedAt: MONDAY });
    const verdict = judge(tree, { published: restarted(FRIDAY), remembered });
    expect(verdict).toEqual({ kind: 'sign', restartedAt: FRIDAY });
  });

  it('joins the new origin that another replica started', () => {
    const published = signed(7, { origin: 'second', restartedAt: FRIDAY });
    const verdict = judge(tree, { published, remembered: checkpoint(12) });
    expect(verdict).toEqual({ kind: 'sign', origin: 'second', restartedAt: FRIDAY });
  });
});

describe('an origin', () => {
  it('is a URL without its scheme', () => {
    expect(originOf('https://reviews.example.com/', '1f')).toBe('reviews.example.com/audit/1f');
  });
});
