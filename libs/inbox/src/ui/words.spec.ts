import { exactSpan, outcomeOf } from './words';

it.each([
  [0.4, '0s'],
  [90, '1m 30s'],
  [3600, '1h'],
  [3659, '1h'],
  [26 * 3600 + 120, '26h 2m'],
  [51 * 3600, '2d 3h'],
])('writes %d seconds as %s', (seconds, text) => {
  expect(exactSpan(seconds)).toBe(text);
});

it('never lets a machine pass for a person', () => {
  expect(outcomeOf('approved', { type: 'service', id: 'scorer' })).toBe(
    'Approved by scorer (a service)',
  );
  expect(outcomeOf('approved', { type: 'rule', id: 'refunds' })).toBe(
    'Approved by a rule of refunds',
  );
  expect(outcomeOf('approved', { type: 'timeout' })).toBe('Approved by its deadline');
});
