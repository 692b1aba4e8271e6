import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { CHART } from './programs.fixture';

export const ALERTS_FILE = join(CHART, 'files/alerts.yaml');
export const ALERTS = parse(readFileSync(ALERTS_FILE, 'utf8')).groups.flatMap(({ rules }) => rules);

export const DASHBOARD_QUERIES = JSON.parse(
  readFileSync(join(CHART, 'files/dashboard.json'), 'utf8'),
)
  .panels.flatMap(({ targets }) => targets)
  .map(({ expr }) => expr.replaceAll('$__rate_interval', '2m'));

/** Prometheus adds these when it scrapes. */
const FROM_SCRAPING = ['job', 'install'];

/** Each metric that a query names, with the labels that the query groups it by. */
export function metricsInUse(): [string, string[]][] {
  return [...ALERTS.map(({ expr }) => expr), ...DASHBOARD_QUERIES].flatMap((query) => {
    const groups = [...query.matchAll(/\bby \(([^)]*)\)/g)].flatMap(([, list]) => list.split(', '));
    const labels = groups.filter((label) => !FROM_SCRAPING.includes(label));
    // A name with an underscore that no bracket follows is a metric, and not a function.
    return (query.match(/\b[a-z]+_\w+\b(?!\()/g) ?? []).map((metric) => [metric, labels]);
  });
}
