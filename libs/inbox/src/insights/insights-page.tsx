import type { Stats } from '@countersign/contracts';
import { useQuery } from '@tanstack/react-query';
import { ChartColumn } from 'lucide-react';
import type { ReactNode } from 'react';
import { get } from '../api/http';
import { PlainText } from '../content/plain-text';
import { FilterInput, Segmented } from '../ui/choices';
import { Page } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { Ago } from '../ui/time';
import { useUrlState } from '../ui/url-state';
import { exactSpan } from '../ui/words';
import { DayChart, type Day } from './day-chart';
import './insights.css';

const FILTER_NAMES = ['days', 'namespace'] as const;
const PERIODS = { 7: '7 days', 30: '30 days', 90: '90 days' };

const DAY_MS = 86_400_000;
const MINUTES = [1, 2, 4, 10, 20, 30, 60];
const HOURS = [2, 4, 6, 8, 12, 24, 48, 96, 192, 336, 720];
const ROUND_WAITS = [10, ...MINUTES.map((it) => it * 60), ...HOURS.map((it) => it * 3600)];
const ROUND_RATES = [0.1, 0.2, 0.4, 0.6, 0.8, 1];

const percent = (rate: number): string => `${Math.round(rate * 100)}%`;
const wait = (seconds?: number): string => (seconds === undefined ? '–' : exactSpan(seconds));

/** Every day of the period, those on which nothing closed included. */
function daysOf({ byDay }: Stats, length: number, now: number): Day[] {
  return Array.from({ length }, (_, index) => {
    const day = new Date(now - (length - 1 - index) * DAY_MS).toISOString().slice(0, 10);
    return { day, stats: byDay.find((stats) => stats.day === day) };
  });
}

function Figure(props: { name: string; value: string; children: ReactNode }): ReactNode {
  return (
    <div className="card">
      <dt>{props.name}</dt>
      <dd className="figure">{props.value}</dd>
      <dd>{props.children}</dd>
    </div>
  );
}

function Report({ stats, days }: { stats: Stats; days: Day[] }): ReactNode {
  if (stats.closed + stats.pending === 0) {
    return (
      <Empty icon={ChartColumn} title="Nothing to count yet">
        No review is waiting, and none closed in this period.
      </Empty>
    );
  }
  const rate = ({ decidedByPeople }: Pick<Stats, 'decidedByPeople'>, share: number) =>
    decidedByPeople > 0 ? percent(share) : '–';
  return (
    <>
      <dl className="key-figures">
        <Figure name="Waiting now" value={stats.pending.toLocaleString('en')}>
          {stats.oldestPendingAt && (
            <>
              Oldest from <Ago time={stats.oldestPendingAt} />
            </>
          )}
        </Figure>
        <Figure name="Decided by people" value={stats.decidedByPeople.toLocaleString('en')}>
          Of {stats.closed.toLocaleString('en')} closed
        </Figure>
        <Figure name="Median wait" value={wait(stats.medianSeconds)}>
          Nine in ten within {wait(stats.p90Seconds)}
        </Figure>
        <Figure name="Rejected" value={rate(stats, stats.rejectionRate)}>
          {rate(stats, stats.editRate)} were edited
        </Figure>
      </dl>
      <div className="columns">
        <DayChart
          title="Waiting time"
          tone="accent"
          days={days}
          series={[
            { name: 'Median', valueOf: (day) => day.medianSeconds },
            { name: 'Nine in ten', valueOf: (day) => day.p90Seconds },
          ]}
          ceilings={ROUND_WAITS}
          format={exactSpan}
        />
        <DayChart
          title="Rejection rate"
          tone="bad"
          days={days}
          series={[{ name: 'Rejected', valueOf: (day) => day.rejectionRate }]}
          ceilings={ROUND_RATES}
          format={percent}
        />
      </div>
      <table className="table figures">
        <thead>
          <tr>
            {['Task or tool', 'Waiting', 'Closed', 'Median', 'Rejected', 'Edited'].map((column) => (
              <th key={column}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {stats.byName.map((row) => (
            <tr key={row.name}>
              <td>
                <PlainText text={row.name} />
              </td>
              <td>{row.pending.toLocaleString('en')}</td>
              <td>{row.closed.toLocaleString('en')}</td>
              <td>{wait(row.medianSeconds)}</td>
              <td>{rate(row, row.rejectionRate)}</td>
              <td>{rate(row, row.editRate)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

export function InsightsPage(): ReactNode {
  const [filters, , bind] = useUrlState(FILTER_NAMES);
  const days = Object.hasOwn(PERIODS, filters.days) ? filters.days : '30';
  const query = useQuery({
    queryKey: ['stats', days, filters.namespace],
    queryFn: () => get<Stats>('/v1/stats', { days, namespace: filters.namespace.trim() }),
  });
  return (
    <Page title="Insights">
      <div className="toolbar">
        <Segmented<string> label="Period" options={PERIODS} {...bind('days')} value={days} />
        <FilterInput label="Namespace" {...bind('namespace')} />
      </div>
      <Loaded query={query}>
        {(stats) => (
          <Report stats={stats} days={daysOf(stats, Number(days), query.dataUpdatedAt)} />
        )}
      </Loaded>
    </Page>
  );
}
