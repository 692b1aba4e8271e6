import type { History, Remains } from './history';
import { scheduleOf, type Plan } from './schedule';

function tally(names: unknown[]) {
  const counts: Record<string, number> = {};
  for (const name of names) counts[`${name}`] = (counts[`${name}`] ?? 0) + 1;
  return counts;
}

/** What happened in a trial, in numbers. */
export function summaryOf(plan: Plan, history: History, { reviews, runs }: Remains) {
  const { calls, executions, deliveries } = history;
  const decided = reviews.filter(({ type }) => type === 'decided');
  const slowest503Ms: Record<string, number> = {};
  for (const { outage, began, ended } of calls) {
    if (outage) slowest503Ms[outage] = Math.max(slowest503Ms[outage] ?? 0, ended - began);
  }
  return {
    faults: tally(scheduleOf(plan).map(({ kind }) => kind)),
    reviews: decided.length,
    outcomes: tally(decided.map(({ data }) => data.status)),
    runs: tally(runs.map(({ type }) => type).filter((type) => /^(completed|failed)$/.test(type))),
    answers: tally(calls.map(({ status, code }) => `${status} ${code ?? ''}`.trim())),
    slowest503Ms,
    repeatedDeliveries: deliveries.length - new Set(deliveries.map(({ id }) => id)).size,
    repeatedJobs: executions.length - new Set(executions.map(({ job }) => job)).size,
  };
}
