import { KINDS, scheduleOf } from './schedule';

const plan = { seed: 'a', faults: 200, reviews: 20_000 };

describe('a schedule', () => {
  it('is the same for the same seed, and another for another', () => {
    expect(scheduleOf(plan)).toEqual(scheduleOf({ ...plan }));
    expect(scheduleOf(plan)).not.toEqual(scheduleOf({ ...plan, seed: 'b' }));
  });

  it('has every kind of fault as soon as it is long enough to', () => {
    const kinds = Object.keys(KINDS);
    const short = scheduleOf({ ...plan, faults: kinds.length });
    expect(short.map(({ kind }) => kind).sort()).toEqual(kinds.sort());
  });

  it('spreads its faults over the whole workload, some of them together', () => {
    const moments = scheduleOf(plan).map(({ after }) => after);
    expect(moments).toHaveLength(200);
    expect(moments).toEqual(moments.toSorted((a, b) => a - b));
    expect(moments[0]).toBe(100);
    expect(moments.at(-1)).toBeGreaterThan(19_000);
    expect(moments.at(-1)).toBeLessThan(20_000);
    expect(new Set(moments).size).toBeLessThan(170);
  });
});
