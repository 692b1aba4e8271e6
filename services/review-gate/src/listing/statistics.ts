import type { Identity, Outcomes, Stats, StatsQuery } from '@countersign/contracts';
import { Injectable } from '@nestjs/common';
import { laneList, ReviewIndex } from './review-index';

const DAY_MS = 86_400_000;
const DEFAULT_DAYS = 30;
const MOST_NAMES = 200;

const IN_LANES = 'lane IN (SELECT value FROM json_each(:lanes))';

/** The opening time of the first pending review in the lane of the outer query. */
const OLDEST_IN_LANE = `(
  SELECT entry ->> '$.outline.summary.openedAt' FROM reviews
  WHERE lane = lanes.lane AND status = 'pending' ORDER BY position LIMIT 1)`;

/** Closed reviews whose decisions took about the same time. */
interface Band {
  group: string;
  band: number;
  closed: number;
  rejected: number;
  edited: number;
  ms: number;
}

export interface Backlog {
  namespace: string;
  pending: number;
  oldestAt: string | null;
}

/** All figures come from running totals, so their cost does not grow with the number of reviews. */
@Injectable()
export class Statistics {
  constructor(private readonly index: ReviewIndex) {}

  /** Over the reviews that `who` could list. */
  async of(who: Identity, { namespace, days = DEFAULT_DAYS }: StatsQuery): Promise<Stats> {
    const lanes = laneList(await this.index.lanesOf(who, namespace));
    const since = new Date(Date.now() - (days - 1) * DAY_MS).toISOString().slice(0, 10);
    const names = this.busiestNames(lanes, since);
    const bandsBy = (group: string, condition = 'TRUE') =>
      this.index.all<Band>(
        `SELECT ${group} AS "group", band, sum(closed) AS closed, sum(rejected) AS rejected,
                sum(edited) AS edited, sum(ms) AS ms
         FROM outcomes WHERE ${IN_LANES} AND day >= :since AND ${condition}
         GROUP BY 1, band ORDER BY 1, band`,
        { lanes, since, names: JSON.stringify(names.map(({ name }) => name)) },
      );
    const byName = grouped(bandsBy('name', 'name IN (SELECT value FROM json_each(:names))'));
    const [backlog] = this.index.all<Backlog>(
      `SELECT (SELECT total(pending) FROM backlog WHERE ${IN_LANES}) AS pending,
              (SELECT min(${OLDEST_IN_LANE}) FROM lanes WHERE ${IN_LANES}) AS oldestAt`,
      { lanes },
    );
    return {
      pending: backlog?.pending ?? 0,
      oldestPendingAt: backlog?.oldestAt ?? undefined,
      ...outcomesOf(bandsBy("''")),
      byName: names.map((each) => ({ ...each, ...outcomesOf(byName.get(each.name) ?? []) })),
      byDay: [...grouped(bandsBy('day'))].map(([day, bands]) => ({ day, ...outcomesOf(bands) })),
    };
  }

  /** Of every namespace, for the operator's metrics. */
  backlogs(): Backlog[] {
    return this.index.all<Backlog>(
      `SELECT namespace, min(${OLDEST_IN_LANE}) AS oldestAt,
              sum((SELECT total(pending) FROM backlog WHERE lane = lanes.lane)) AS pending
       FROM lanes GROUP BY namespace`,
    );
  }

  private busiestNames(lanes: string, since: string): { name: string; pending: number }[] {
    return this.index.all(
      `SELECT name, sum(pending) AS pending FROM (
         SELECT name, pending, 0 AS closed FROM backlog WHERE ${IN_LANES} UNION ALL
         SELECT name, 0, closed FROM outcomes WHERE ${IN_LANES} AND day >= :since)
       GROUP BY name ORDER BY sum(pending + closed) DESC, name LIMIT ${MOST_NAMES}`,
      { lanes, since },
    );
  }
}

function grouped(bands: Band[]): Map<string, Band[]> {
  const groups = new Map<string, Band[]>();
  for (const band of bands) groups.set(band.group, [...(groups.get(band.group) ?? []), band]);
  return groups;
}

function sum(bands: Band[], field: 'closed' | 'rejected' | 'edited'): number {
  return bands.reduce((total, band) => total + band[field], 0);
}

function outcomesOf(bands: Band[]): Outcomes {
  const byPeople = bands.filter(({ band }) => band >= 0);
  const decidedByPeople = sum(byPeople, 'closed');
  const secondsAt = (share: number) => {
    let passed = 0;
    const band = byPeople.find(({ closed }) => (passed += closed) >= share * decidedByPeople);
    return band && Math.round(band.ms / band.closed) / 1000;
  };
  return {
    closed: sum(bands, 'closed'),
    decidedByPeople,
    rejectionRate: sum(byPeople, 'rejected') / (decidedByPeople || 1),
    editRate: sum(byPeople, 'edited') / (decidedByPeople || 1),
    medianSeconds: secondsAt(0.5),
    p90Seconds: secondsAt(0.9),
  };
}
