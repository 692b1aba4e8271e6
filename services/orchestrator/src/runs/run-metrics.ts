import { Metrics, type Sample } from '@countersign/platform';
import { Injectable } from '@nestjs/common';
import { Counter } from 'prom-client';
import { isEnding, RunIndex } from './run-index';
import { RunLog } from './run-log';

@Injectable()
export class RunMetrics {
  constructor(metrics: Metrics, { model: { db } }: RunIndex, log: RunLog) {
    const counts = (sql: string) => (): Sample[] =>
      db
        .prepare<[], Record<string, string>>(sql)
        .all()
        .map(({ count, ...labels }) => [labels, Number(count)]);

    metrics.gauge(
      'countersign_runs_active',
      'Runs that have not ended. Every replica reports all of them.',
      ['namespace', 'status'],
      counts(`SELECT namespace, status, count(*) AS count FROM runs
              WHERE status IN ('running', 'waiting') GROUP BY namespace, status`),
    );
    metrics.gauge(
      'countersign_jobs_waiting',
      'Calls that could be made now and that nobody has taken. Every replica reports all of them.',
      ['namespace', 'executor'],
      counts(`SELECT namespace, executor, count(*) AS count FROM jobs
              WHERE availableAt <= unixepoch('subsec') * 1000 GROUP BY namespace, executor`),
    );

    const ended = new Counter({
      name: 'countersign_runs_ended_total',
      help: 'Runs that this replica has ended.',
      labelNames: ['namespace', 'status'],
      registers: [metrics],
    });
    const tokens = new Counter({
      name: 'countersign_model_tokens_total',
      help: 'Tokens used by the model calls that this replica has recorded.',
      labelNames: ['namespace', 'direction'],
      registers: [metrics],
    });
    log.on('appended', ({ namespace }, { event }) => {
      if (event && isEnding(event.type)) ended.inc({ namespace, status: event.type });
      if (event?.type !== 'job_finished' || !event.data.usage) return;
      tokens.inc({ namespace, direction: 'input' }, event.data.usage.inputTokens);
      tokens.inc({ namespace, direction: 'output' }, event.data.usage.outputTokens);
    });
  }
}
