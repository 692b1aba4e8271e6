import { accepting, Incoming } from '@countersign/bus';
import {
  ID_PATTERN,
  JobClaim,
  JobResult,
  JobTicket,
  jsonBytes,
  LIMITS,
  Problem,
  subjects,
  type JobClaimReply,
  type JobStanding,
} from '@countersign/contracts';
import { Directory } from '@countersign/platform';
import { digestOf } from '@countersign/proofs';
import { Controller } from '@nestjs/common';
import { Ctx, MessagePattern, Payload } from '@nestjs/microservices';
import { WorkersService, type Worker } from './workers.service';

/** The worker protocol as request and reply, which needs no JetStream rights of its clients. */
@Controller()
export class NatsWorkersController {
  constructor(
    private readonly workers: WorkersService,
    private readonly directory: Directory,
  ) {}

  @MessagePattern(subjects.work('*', '*', 'claim'), accepting(JobClaim))
  async claim(@Payload() request: JobClaim, @Ctx() message: Incoming): Promise<JobClaimReply> {
    const job = await this.workers.claim(this.workerOf(message), request, message.stopping);
    const bytes = job ? jsonBytes(job.payload) : 0;
    if (!job || bytes <= LIMITS.inlineBytes) return { job };
    return {
      job: { ...job, payload: undefined, payloadRef: { digest: digestOf(job.payload), bytes } },
    };
  }

  @MessagePattern(subjects.work('*', '*', 'heartbeat'), accepting(JobTicket))
  heartbeat(@Payload() ticket: JobTicket, @Ctx() message: Incoming): Promise<JobStanding> {
    return this.workers.heartbeat(this.workerOf(message), ticket);
  }

  @MessagePattern(subjects.work('*', '*', 'result'), accepting(JobResult))
  result(@Payload() result: JobResult, @Ctx() message: Incoming): Promise<JobStanding> {
    return this.workers.result(this.workerOf(message), result);
  }

  /** The broker's permission to use the subject is the authentication. */
  private workerOf({ subject }: Incoming): Worker {
    const [, , namespace = '', principal = ''] = subject.split('.');
    const identity = this.directory.byId(principal);
    if (identity && ID_PATTERN.test(namespace)) return { namespace, identity };
    const detail = 'The subject must name a namespace, and a principal from the settings.';
    throw new Problem('forbidden', 'unknown_principal', detail);
  }
}
