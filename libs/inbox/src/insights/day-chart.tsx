import type { DayStats } from '@countersign/contracts';
import { useState, type ReactNode } from 'react';
import { Card } from '../ui/page';
import type { Tone } from '../ui/status';

export interface Day {
  /** In UTC, as YYYY-MM-DD. */
  day: string;
  stats?: DayStats;
}

interface Series {
  name: string;
  valueOf: (stats: DayStats) => number | undefined;
}

interface DayChartProps {
  title: string;
  tone: Tone;
  days: Day[];
  /** A day's bars stand one behind the other: the first in front, the others paler. */
  series: Series[];
  /** Round values for the top of the axis, ascending. Each must halve to a round value too. */
  ceilings: number[];
  format: (value: number) => string;
}

const DAY = new Intl.DateTimeFormat('en', { day: 'numeric', month: 'short', timeZone: 'UTC' });

export function DayChart({
  title,
  tone,
  days,
  series,
  ceilings,
  format,
}: DayChartProps): ReactNode {
  const [pointedAt, pointAt] = useState<number>();
  const columns = days.map(({ day, stats }) => ({
    name: DAY.format(new Date(day)),
    values: series.map(({ valueOf }) => (stats?.decidedByPeople ? valueOf(stats) : undefined)),
  }));
  const highest = Math.max(0, ...columns.flatMap(({ values }) => values.map((it) => it ?? 0)));
  const top = ceilings.find((ceiling) => ceiling >= highest) ?? highest;
  const shown = pointedAt === undefined ? undefined : columns[pointedAt];
  const textOf = (value?: number) => (value === undefined ? '–' : format(value));

  return (
    <Card title={title}>
      <div className="chart" data-tone={tone} aria-hidden>
        <p className="legend">
          {series.map(({ name }, index) => (
            <span key={name} data-behind={index > 0 || undefined}>
              {name} {shown && <strong>{textOf(shown.values[index])}</strong>}
            </span>
          ))}
          <time>{shown?.name}</time>
        </p>
        <p className="y-axis">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{value === 0 ? 0 : format(value)}</span>
          ))}
        </p>
        <div className="plot" onPointerLeave={() => pointAt(undefined)}>
          {columns.map(({ name, values }, at) => (
            <div key={name} onPointerEnter={() => pointAt(at)}>
              {values.map(
                (value, index) =>
                  value !== undefined && (
                    <i
                      key={index}
                      data-behind={index > 0 || undefined}
                      style={{ height: `${(100 * value) / top}%` }}
                    />
                  ),
              )}
            </div>
          ))}
        </div>
        <p className="x-axis">
          <span>{columns[0]?.name}</span>
          <span>{columns.at(-1)?.name}</span>
        </p>
      </div>
      <ul className="unseen">
        {columns
          .filter(({ values }) => values[0] !== undefined)
          .map(({ name, values }) => (
            <li key={name}>
              {name}: {series.map((it, index) => `${it.name} ${textOf(values[index])}`).join(', ')}
            </li>
          ))}
      </ul>
    </Card>
  );
}
