import type { AuditView } from '@countersign/contracts';
import { Download, ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { pathOf, withQuery } from '../api/http';
import { usePages } from '../api/pages';
import { PlainText } from '../content/plain-text';
import { FilterInput, Select } from '../ui/choices';
import { Page, PagedTable } from '../ui/page';
import { Empty } from '../ui/states';
import { CLOSED_OPTIONS, StatusBadge } from '../ui/status';
import { FullTime } from '../ui/time';
import { useUrlState } from '../ui/url-state';
import { nameOf } from '../ui/words';
import './audit.css';

const FILTER_NAMES = ['field', 'q', 'status', 'namespace', 'from', 'to'] as const;

const FIELDS = {
  reviewer: 'Reviewer',
  requester: 'Requester',
  id: 'Review id',
  label: 'Label',
  run: 'Run id',
};
const FORMATS = { jsonl: 'JSON Lines', csv: 'CSV' };

/** The start of a day where the reader is, or of a later one. */
function midnightOf(day: string, daysLater = 0): string | undefined {
  const time = new Date(`${day}T00:00`);
  time.setDate(time.getDate() + daysLater);
  return Number.isNaN(time.getTime()) ? undefined : time.toISOString();
}

function DayInput(props: { label: string; value: string; onChange: (day: string) => void }) {
  return (
    <label className="day">
      <span className="muted">{props.label}</span>
      <input
        type="date"
        max="9999-12-31"
        defaultValue={props.value}
        onChange={(event) => props.onChange(event.target.value)}
      />
    </label>
  );
}

export function AuditPage(): ReactNode {
  const [filters, , bind] = useUrlState(FILTER_NAMES);
  const field = (
    Object.hasOwn(FIELDS, filters.field) ? filters.field : 'reviewer'
  ) as keyof typeof FIELDS;
  const query = {
    [field]: filters.q.trim(),
    status: filters.status,
    namespace: filters.namespace.trim(),
    after: midnightOf(filters.from),
    before: midnightOf(filters.to, 1),
  };
  const entries = usePages<AuditView>('/v1/audit/entries', { ...query, order: 'desc' });

  const exports = Object.entries(FORMATS).map(([format, name]) => (
    <a
      key={format}
      className="button"
      data-tone="quiet"
      download
      href={withQuery('/v1/audit/export', { ...query, format })}
    >
      <Download />
      {name}
    </a>
  ));
  const empty = (
    <Empty icon={ScrollText} title="No entries found">
      Every review that closes gets one. A search matches the whole value.
    </Empty>
  );

  return (
    <Page title="Audit log" actions={exports}>
      <div className="toolbar">
        <FilterInput label={`Search by ${FIELDS[field].toLowerCase()}`} isMain {...bind('q')} />
        <Select label="Search in" options={FIELDS} {...bind('field')} value={field} />
        <Select label="Outcome" options={CLOSED_OPTIONS} {...bind('status')} />
        <DayInput label="From" {...bind('from')} />
        <DayInput label="To" {...bind('to')} />
        <FilterInput label="Namespace" {...bind('namespace')} />
      </div>
      <PagedTable
        pages={entries}
        columns={['Review', 'Outcome', 'Decided by', 'Closed', 'Entry']}
        empty={empty}
      >
        {(entry) => (
          <tr key={entry.index}>
            <td>
              <Link className="row-link" href={`/audit/${pathOf(entry)}`}>
                <PlainText text={entry.label} />
              </Link>
              <small>{pathOf(entry)}</small>
            </td>
            <td>
              <StatusBadge status={entry.status} />
            </td>
            <td>
              <PlainText text={nameOf(entry.by)} />
            </td>
            <td>
              <FullTime time={entry.closedAt} />
            </td>
            <td className="muted">#{entry.index}</td>
          </tr>
        )}
      </PagedTable>
    </Page>
  );
}
