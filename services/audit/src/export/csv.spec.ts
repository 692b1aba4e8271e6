import { parse } from 'csv-parse/sync';
import { decided } from '../audit.fixture';
import { recordOf } from '../recording/record';
import { csv } from './csv';

async function exported(...changes) {
  const record = recordOf(decided({ id: 'r1' }));
  const entries = changes.map((change, index) => ({ ...record, index, ...change }));
  let file = '';
  for await (const chunk of csv([entries] as any)) file += chunk;
  return { file, rows: parse(file, { bom: true, columns: true }) as any[] };
}

describe('a CSV export', () => {
  it('announces UTF-8, and ends its lines as RFC 4180 does', async () => {
    const { file } = await exported({}, {});
    expect(file.startsWith('\uFEFFindex,closedAt,')).toBe(true);
    expect(file.split('\r\n')).toHaveLength(4);
  });

  it.each([
    'a "quoted", word',
    'two\nlines',
    'one;=two',
    '退款已批准',
    'Marketing is fine',
    'True, but',
  ])('keeps %j as it is', async (reason) => {
    const { rows } = await exported({ reason });
    expect(rows).toEqual([expect.objectContaining({ reason, index: '0', edited: 'false' })]);
  });

  it.each([
    '=1+1',
    '+1',
    '-2',
    '@SUM(A1)',
    '\t=1',
    ' =1',
    '＝1',
    '007',
    '1e5',
    '1-2',
    'Mar-3',
    'TRUE',
    "'a",
  ])('keeps %j from becoming a formula, a number or a date', async (text) => {
    const run = { id: text, pipeline: text, task: text };
    const change = { reason: text, id: text, namespace: text, policy: text, run };
    const { rows } = await exported({ ...change, requestedBy: text, by: { id: text } });
    expect(Object.values(rows[0]).filter((cell) => cell === `'${text}`)).toHaveLength(9);
  });
});
