import { Bus, EventLog, ReadModel } from '@countersign/bus';
import { Settings } from '@countersign/contracts';
import { Directory, ReadModels } from '@countersign/platform';
import { Logger, Module } from '@nestjs/common';
import { InboxModule } from './inbox/inbox.module';
import { Changes } from './listing/changes';
import { ListingController } from './listing/listing.controller';
import { Lists } from './listing/lists';
import { REVIEW_INDEX } from './listing/projection';
import { ReviewIndex } from './listing/review-index';
import { ReviewMetrics } from './listing/review-metrics';
import { Statistics } from './listing/statistics';
import { ClientsController } from './nats/clients.controller';
import { CommandsController } from './nats/commands.controller';
import { PolicyBook } from './policies/policy-book';
import { unknownNames } from './policies/unknown-names';
import { PraisonController } from './praisonai/praisonai.controller';
import { Clock } from './reviews/clock';
import { Desk } from './reviews/desk';
import { Intake } from './reviews/intake';
import { KeysController } from './reviews/keys.controller';
import { Ledger } from './reviews/ledger';
import { Notary } from './reviews/notary';
import { REVIEW_LOG } from './reviews/review-log';
import { ReviewsController } from './reviews/reviews.controller';
import { WaitingRoom } from './reviews/waiting-room';
import { Roster } from './rules/roster';

@Module({
  imports: [InboxModule],
  controllers: [
    ReviewsController,
    ListingController,
    KeysController,
    PraisonController,
    ClientsController,
    CommandsController,
  ],
  providers: [
    { provide: EventLog, inject: [Bus], useFactory: (bus: Bus) => new EventLog(bus, REVIEW_LOG) },
    {
      provide: ReadModel,
      inject: [ReadModels],
      useFactory: (models: ReadModels) => models.open(REVIEW_INDEX),
    },
    {
      provide: PolicyBook,
      inject: [Settings],
      useFactory: ({ policies }: Settings) => new PolicyBook(policies),
    },
    {
      provide: Roster,
      inject: [Directory, Settings],
      useFactory: (directory: Directory, { oidc }: Settings) =>
        new Roster(directory, oidc !== undefined),
    },
    Notary,
    Ledger,
    Intake,
    Desk,
    WaitingRoom,
    Clock,
    ReviewIndex,
    Lists,
    Changes,
    Statistics,
    ReviewMetrics,
  ],
})
export class ReviewGateModule {
  constructor({ policies = [] }: Settings, directory: Directory) {
    for (const unknown of unknownNames(policies, (name) => directory.knows(name))) {
      new Logger('review-gate').warn(unknown, 'A policy names nobody who is known');
    }
  }
}
