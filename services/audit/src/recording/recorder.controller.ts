import { Bus, durable, envelopeOf, Incoming } from '@countersign/bus';
import { Problem, ReviewDecided, STREAMS, subjects } from '@countersign/contracts';
import { Controller } from '@nestjs/common';
import { Ctx, EventPattern, Payload } from '@nestjs/microservices';
import type { Recorded } from '../log/audit-log';
import { recordOf } from './record';

/** Appends one entry for each closed review, however often and to whom its event is delivered. */
@Controller()
export class RecorderController {
  constructor(private readonly bus: Bus) {}

  @EventPattern(
    subjects.review('*', '*', 'decided'),
    durable({ stream: STREAMS.reviews, name: 'audit-recorder', payload: ReviewDecided }),
  )
  async record(@Payload() decided: ReviewDecided, @Ctx() { traceparent }: Incoming): Promise<void> {
    const { namespace, id, status } = decided;
    const envelope = envelopeOf(
      { type: 'recorded', data: recordOf(decided) },
      { service: 'audit', topic: 'audit', about: `${namespace}/${id}`, traceparent },
    );
    const anyEntry = subjects.audit(namespace, '*', id);
    const expected = { subject: anyEntry, sequence: 0 };
    if (await this.bus.append(subjects.audit(namespace, status, id), envelope, expected)) return;

    // A cluster also refuses while a rival's append is on its way, and that one may yet fail.
    const existing = await this.bus.last<Recorded>(STREAMS.audit, anyEntry);
    if (!existing) throw new Problem('unavailable', 'unconfirmed', 'The entry is not stored yet.');
    if (existing.data.receipt !== decided.receipt) {
      const detail = `Entry ${existing.sequence - 1} already records another outcome of this review.`;
      throw new Problem('conflict', 'second_outcome', detail);
    }
  }
}
