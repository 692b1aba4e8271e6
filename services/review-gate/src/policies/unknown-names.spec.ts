import { unknownNames } from './unknown-names';

it('finds each name in a policy that is no principal or group, once', () => {
  const escalate = [{ after: '1h', to: ['legal-laeds', 'legal', 'lgal'] }];
  const policies = [{ name: 'refunds', reviewers: ['lgal'], escalate }, { name: 'others' }];
  expect(unknownNames(policies, (name) => name === 'legal')).toEqual([
    { policy: 'refunds', name: 'lgal' },
    { policy: 'refunds', name: 'legal-laeds' },
  ]);
});
