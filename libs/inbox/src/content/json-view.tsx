import type { JsonValue } from '@countersign/contracts';
import type { ReactNode } from 'react';
import { LongText, PlainText } from './plain-text';
import { isModest, jsonOf } from './value';

/** Text that without its quotes would pass for nothing, or for a value of another type. */
const AMBIGUOUS = /^(-?\d+(\.\d+)?(e[+-]?\d+)?|true|false|null|\[\]|\{\}|)$|^[ "]| $/i;

function Value({ value }: { value: JsonValue }): ReactNode {
  if (typeof value === 'string') {
    return (
      <span className="verbatim">
        <PlainText text={AMBIGUOUS.test(value) ? `"${value}"` : value} />
      </span>
    );
  }
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  if (entries.length === 0) return <code className="literal">{JSON.stringify(value)}</code>;
  return (
    <dl className="tree" data-list={Array.isArray(value) || undefined}>
      {entries.map(([key, item], index) => (
        <div key={key}>
          <dt>{Array.isArray(value) ? index + 1 : <PlainText text={key || '""'} />}</dt>
          <dd>
            <Value value={item} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** Any JSON value for someone who does not read JSON. Nothing in it is ever folded away. */
export function JsonView({ value }: { value: JsonValue }): ReactNode {
  if (typeof value === 'string') return <LongText text={value} />;
  return isModest(value) ? <Value value={value} /> : <LongText text={jsonOf(value)} isCode />;
}
