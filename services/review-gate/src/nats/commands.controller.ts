import { accepting, EventLog, Incoming } from '@countersign/bus';
import {
  CancelCommand,
  Key,
  OpenCommand,
  Problem,
  SlackDecisionCommand,
  subjects,
  type Review,
  type ReviewEvent,
} from '@countersign/contracts';
import { Directory } from '@countersign/platform';
import { Controller } from '@nestjs/common';
import { Ctx, MessagePattern, Payload } from '@nestjs/microservices';
import { Desk } from '../reviews/desk';
import { Intake } from '../reviews/intake';
import { Ledger } from '../reviews/ledger';
import { kept, type ReviewState } from '../rules/state';
import { cancelForRun } from '../rules/teamwork';
import { viewOf } from '../rules/view';

/** Serves the other services. The broker lets each use only the subjects that bear its name. */
@Controller()
export class CommandsController {
  constructor(
    private readonly log: EventLog<ReviewState, ReviewEvent>,
    private readonly ledger: Ledger,
    private readonly intake: Intake,
    private readonly desk: Desk,
    private readonly directory: Directory,
  ) {}

  @MessagePattern(subjects.command('orchestrator', 'open'), accepting(OpenCommand))
  async open(
    @Payload() { requester, ...sent }: OpenCommand,
    @Ctx() { traceparent }: Incoming,
  ): Promise<Review> {
    return shown((await this.intake.open(requester, sent, traceparent)).review);
  }

  @MessagePattern(subjects.command('orchestrator', 'cancel'), accepting(CancelCommand))
  async cancel(
    @Payload() command: CancelCommand,
    @Ctx() { traceparent }: Incoming,
  ): Promise<Review> {
    return shown(
      await this.ledger.apply(
        command,
        (state, moment) => cancelForRun(kept(state), command, moment),
        traceparent,
      ),
    );
  }

  @MessagePattern(subjects.command('orchestrator', 'get'), accepting(Key))
  async getForOrchestrator(@Payload() key: Key): Promise<Review> {
    return shown((await this.log.load(key)).state);
  }

  @MessagePattern(subjects.command('notifier', 'get'), accepting(Key))
  async getForNotifier(@Payload() key: Key): Promise<Review> {
    return shown((await this.log.load(key)).state);
  }

  @MessagePattern(subjects.command('notifier', 'decide'), accepting(SlackDecisionCommand))
  decide(
    @Payload() { slackUser, decision, ...key }: SlackDecisionCommand,
    @Ctx() { traceparent }: Incoming,
  ): Promise<Review> {
    const principal = this.directory.bySlackUser(slackUser);
    if (!principal) {
      const detail = 'No principal has this Slack user. Ask an operator to add it to the settings.';
      throw new Problem('forbidden', 'unknown_principal', detail);
    }
    return this.desk.decide(
      { who: { ...principal, channel: 'slack' }, key, traceparent },
      decision,
    );
  }
}

function shown(state: ReviewState): Review {
  return viewOf(kept(state), undefined, Date.now());
}
