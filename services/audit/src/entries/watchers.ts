import { Metrics, type ServerSentEvent } from '@countersign/platform';
import { Injectable } from '@nestjs/common';
import { AuditLog } from '../log/audit-log';
import type { Scope } from '../log/scope';
import { Reasons } from './reasons';

/**
 * A watcher is a position in the log, not a queue. Nothing is pushed to it, so a slow one holds a
 * single batch, and catching up and following are one path, with no seam at which to lose an entry.
 */
@Injectable()
export class Watchers {
  private count = 0;

  constructor(
    private readonly log: AuditLog,
    private readonly reasons: Reasons,
    metrics: Metrics,
  ) {
    metrics.gauge('countersign_audit_watchers', 'Open audit streams.', [], () => this.count);
  }

  async *watch(scope: Scope, from: number, signal: AbortSignal): AsyncGenerator<ServerSentEvent> {
    this.count++;
    try {
      for (let start = from; ;) {
        await this.log.grownBeyond(start, signal);
        const end = this.log.size;
        for await (const batch of this.log.batches(scope, { start, end }, signal)) {
          const views = await this.reasons.viewsOf(batch);
          yield* views.map((data) => ({ event: 'entry', id: data.index, data }));
        }
        start = end;
      }
    } finally {
      this.count--;
    }
  }
}
