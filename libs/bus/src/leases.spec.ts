import { nanos } from 'nats';
import { leaseMs } from './leases';

const info = (silencesMs: number[], leader = 'a'): any => ({
  config: { num_replicas: silencesMs.length + 1 },
  cluster: { leader, replicas: silencesMs.map((ms) => ({ active: nanos(ms) })) },
});

it.each([
  ['a stream with one copy', info([]), Infinity],
  ['one follower of two in touch', info([9000, 500]), 3000],
  ['two followers of four in touch', info([9000, 1000, 9000, 100]), 2500],
  ['one follower of four in touch', info([9000, 100, 9000, 9000]), 0],
  ['followers that could be holding an election', info([4000, 4000]), 0],
  ['followers never heard from', info([0, 0]), 0],
  ['no leader', info([100, 100], ''), 0],
])('sets the lease of a leader, given %s', (_, given, ms) => {
  expect(leaseMs(given)).toBe(ms);
});
