import { faultsAgainst, schemaFault } from './schema';

describe('a JSON Schema', () => {
  it('names the place of a fault', () => {
    const schema = { properties: { 'a/b': { items: { type: 'number' } } } };
    expect(faultsAgainst(schema, { 'a/b': [1] })).toEqual([]);
    expect(faultsAgainst(schema, { 'a/b': [1, 'x'] }, ['content'])).toEqual([
      { path: ['content', 'a/b', 1], message: 'must be number' },
    ]);
  });

  it('neither fills in defaults nor finds inherited fields', () => {
    const value = {};
    const schema = { properties: { a: { default: 1 } }, required: ['toString'] };
    expect(faultsAgainst(schema, value)).toHaveLength(1);
    expect(value).toEqual({});
  });

  it('matches each pattern on its own, in linear time', () => {
    const schema = { properties: { a: { pattern: '^(a+)+$' }, b: { pattern: '\\u0062' } } };
    expect(faultsAgainst(schema, { a: 'aaa', b: 'abc' })).toEqual([]);
    expect(faultsAgainst(schema, { a: `${'a'.repeat(5000)}!` })[0].message).toMatch('must match');
  });

  it('checks formats, and uniqueness in a long list', () => {
    expect(faultsAgainst({ type: 'string', format: 'date' }, '2026-02-30')).toHaveLength(1);
    const items = Array.from({ length: 20_000 }, (_, n) => ({ n, m: 0 }));
    expect(faultsAgainst({ uniqueItems: true }, items)).toEqual([]);
    expect(faultsAgainst({ uniqueItems: true }, [...items, { m: 0, n: 5 }])).toEqual([
      { path: [], message: 'must not have duplicate items' },
    ]);
  });

  it('reads the dialect that it declares', () => {
    const $schema = 'http://json-schema.org/draft-07/schema#';
    expect(faultsAgainst({ $schema, items: [{ type: 'string' }] }, [1])).toHaveLength(1);
  });

  it('is not confused with another of the same $id', () => {
    expect(faultsAgainst({ $id: 'urn:x:a', type: 'string' }, 'a')).toEqual([]);
    expect(faultsAgainst({ $id: 'urn:x:a', type: 'number' }, 'a')).toHaveLength(1);
  });

  it.each([
    [{ type: 'text' }, '#/type'],
    [{ $ref: 'other.json' }, 'must point within the schema'],
    [{ pattern: '(a)\\1' }, 'RE2'],
    [{ $async: true }, '$async'],
    [{ $schema: 'draft-03' }, 'unknown $schema'],
  ])('refuses %j', (schema, cause) => {
    expect(schemaFault(schema)).toMatch(cause);
  });

  it('fails a value when it refers to itself without end', () => {
    expect(faultsAgainst({ allOf: [{ $ref: '#' }] }, 1)[0].message).toMatch('without end');
  });
});
