import { durable, Incoming } from '@countersign/bus';
import { ReviewDecided, STREAMS, subjects } from '@countersign/contracts';
import { Controller } from '@nestjs/common';
import { Ctx, EventPattern, Payload } from '@nestjs/microservices';
import { recordOf } from './record';
import { Recorder } from './recorder';

@Controller()
export class RecorderController {
  constructor(private readonly recorder: Recorder) {}

  @EventPattern(
    subjects.review('*', '*', 'decided'),
    durable({ stream: STREAMS.reviews, name: 'audit-recorder', payload: ReviewDecided }),
  )
  record(@Payload() decided: ReviewDecided, @Ctx() { traceparent }: Incoming): Promise<void> {
    return this.recorder.record(recordOf(decided), traceparent);
  }
}
