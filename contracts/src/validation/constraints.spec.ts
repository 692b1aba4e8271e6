import { validateSync } from 'class-validator';
import { Settings } from '..';
import { meetsConstraints } from './constraints';
import { declaredShapes, fieldsOf } from './shape';

const SINGLES = [
  ...[undefined, null, true, 0, 1, -1, 0.5, 1e300, {}],
  ...['', 'a', 'a b', 'x'.repeat(300), '30s', '2026-01-31T09:00:00Z', 'https://example.com'],
  `sha256:${'0'.repeat(64)}`,
];
const VALUES = [
  ...SINGLES,
  ...[[], ['a'], ['a', null], [{}], Array(300).fill('a')],
  ...[new Map(), new Map([['a', 'a']]), new Map([['a', null]])],
];

it('agrees with class-validator on every field of every contract', () => {
  expect(declaredShapes()).toContain(Settings);
  const disagreements: unknown[] = [];
  const verdicts = new Set<boolean>();
  for (const shape of declaredShapes()) {
    const fields = [...fieldsOf(shape)];
    // For each value, the fields that class-validator refuses it in.
    const trials = VALUES.map((value) => {
      const instance = Object.assign(new shape(), ...fields.map(([name]) => ({ [name]: value })));
      return { value, refused: validateSync(instance).map(({ property }) => property) };
    });
    const good = fields.map(([name, { schema }]) => {
      const trial = trials.find(({ refused }) => !refused.includes(name));
      return { [name]: trial ? trial.value : schema.enum?.[0] };
    });
    const base = Object.assign(new shape(), ...good);
    const unmet = validateSync(base).map(({ property }) => property);

    for (const [name] of fields) {
      for (const { value, refused } of trials) {
        const expected = !refused.includes(name) && unmet.every((other) => other === name);
        const verdict = meetsConstraints(shape, { ...base, [name]: value });
        verdicts.add(verdict);
        if (verdict !== expected) disagreements.push([shape.name, name, value]);
      }
    }
  }
  expect(disagreements).toEqual([]);
  expect(verdicts.size).toBe(2);
});
