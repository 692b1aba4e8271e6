// A service that asks for a refund to be reviewed, and pays when it hears the decision, even if it
// was stopped in between. Run it in this folder: npx esbuild main.ts --format=cjs | node - A-1042
import { verifyReceipt, type Outcome } from '@countersign/sdk';
import {
  CountersignModule,
  CountersignTransport,
  NatsCountersign,
  requestRefused,
  reviewDecided,
  type RequestRefused,
} from '@countersign/sdk/nestjs';
import { Controller, Inject, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { EventPattern, type AsyncMicroserviceOptions } from '@nestjs/microservices';

const { NATS_URL = 'nats://127.0.0.1:4222', COUNTERSIGN_REQUESTER = 'requester' } = process.env;

interface Refund {
  order: string;
  amount: number;
}

@Controller()
class Refunds {
  constructor(@Inject(NatsCountersign) private readonly countersign: NatsCountersign) {}

  async propose(refund: Refund): Promise<void> {
    await this.countersign.request({
      id: `payout-${refund.order}`,
      name: 'payout',
      content: refund,
      requirePerson: true,
    });
  }

  /** This may run more than once for a review, so a real payment takes `id` as its idempotency key. */
  @EventPattern(reviewDecided('payout'))
  async pay({ id, released, status, content, receipt }: Outcome<Refund>): Promise<void> {
    if (!released) return console.log(`${id} was ${status}`);
    await verifyReceipt(receipt, content, { id });
    console.log(`Paying ${content.amount} for ${content.order}`);
  }

  @EventPattern(requestRefused())
  report({ id, detail }: RequestRefused): void {
    console.error(`${id} opened no review: ${detail}`);
  }
}

@Module({
  imports: [
    CountersignModule.forRoot({ nats: { servers: NATS_URL }, requester: COUNTERSIGN_REQUESTER }),
  ],
  controllers: [Refunds],
})
class BillingModule {}

async function main(order?: string): Promise<void> {
  const app = await NestFactory.createMicroservice<AsyncMicroserviceOptions>(BillingModule, {
    inject: [CountersignTransport],
    useFactory: (strategy: CountersignTransport) => ({ strategy }),
  });
  await app.enableShutdownHooks().listen();
  if (order) await app.get(Refunds).propose({ order, amount: 120 });
}

void main(process.argv[2]);
