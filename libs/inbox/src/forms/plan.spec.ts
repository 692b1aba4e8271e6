import { defaultOf, planForm } from './plan';

/** The controls alone: `{ amount: 'number', tags: ['text'] }`. */
function outline(plan) {
  if (plan.control === 'list') return [outline(plan.item)];
  if (plan.control !== 'object') return plan.control;
  return Object.fromEntries(plan.members.map(({ key, plan }) => [key, outline(plan)]));
}

describe('a form built from a schema', () => {
  it('has a control for each kind of field', () => {
    const properties = {
      name: { type: 'string' },
      age: { type: 'integer' },
      agreed: { type: 'boolean' },
      plan: { oneOf: [{ const: 1, title: 'Basic' }] },
      topics: { type: 'array', uniqueItems: true, items: { enum: ['a', 'b'] } },
      stops: { type: 'array', items: { properties: { city: { type: ['string', 'null'] } } } },
    };
    expect(outline(planForm({ properties }))).toEqual({
      name: 'text',
      age: 'number',
      agreed: 'one',
      plan: 'one',
      topics: 'several',
      stops: [{ city: 'text' }],
    });
  });

  it('follows references and optional types, as Pydantic and Zod write them', () => {
    const schema = {
      $defs: { Size: { enum: ['S', 'L'] } },
      properties: { size: { anyOf: [{ $ref: '#/$defs/Size' }, { type: 'null' }] } },
    };
    expect(outline(planForm(schema))).toEqual({ size: 'one' });
  });

  it('asks for JSON where no control would be exact', () => {
    const properties = {
      either: { type: ['string', 'number'] },
      both: { type: 'object', allOf: [{ required: ['a'] }] },
      map: { type: 'object' },
    };
    expect(outline(planForm({ properties }))).toEqual({
      either: 'json',
      both: 'json',
      map: 'json',
    });
  });

  it('asks for JSON when a schema that refers to itself would never end', () => {
    const properties = Object.fromEntries(
      [...'abcdefghij'].map((it) => [it, { $ref: '#/$defs/n' }]),
    );
    expect(planForm({ $ref: '#/$defs/n', $defs: { n: { properties } } }).control).toBe('json');
  });

  it('starts with the defaults, and answers no yes-or-no question by itself', () => {
    const properties = { copies: { default: 0 }, send: { type: 'boolean' } };
    expect(defaultOf(planForm({ properties, required: ['send'] }))).toEqual({ copies: 0 });
  });
});

describe('a form for editing a value', () => {
  it('keeps the type of each field, also of those that the schema does not name', () => {
    const value = {
      zip: '01234',
      amount: 5,
      note: null,
      tags: ['a'],
      mixed: [1, 'a'],
      unit: 'EUR',
    };
    expect(outline(planForm({ properties: { unit: { enum: ['EUR', 'USD'] } } }, value))).toEqual({
      zip: 'text',
      amount: 'number',
      note: 'json',
      tags: ['text'],
      mixed: 'json',
      unit: 'one',
    });
  });
});
