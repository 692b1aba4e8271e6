import { Controller, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { EventPattern } from '@nestjs/microservices';
import {
  CountersignModule,
  CountersignTransport,
  NatsCountersign,
  requestRefused,
  reviewDecided,
} from '.';

/** Starts another team's service, for one test. `heard` holds what its handlers completed. */
export function useServices(stack) {
  const apps = [];
  afterEach(() => Promise.all(apps.splice(0).map((app) => app.close())));

  return async function startService(
    namespace,
    { onPayout = (_): unknown => undefined, ...options }: any = {},
  ) {
    const heard = [];

    @Controller()
    class Payouts {
      constructor(readonly countersign: NatsCountersign) {}

      @EventPattern(reviewDecided('payout'))
      async decided(outcome) {
        await onPayout(outcome);
        heard.push(outcome);
      }

      @EventPattern(requestRefused())
      refused(refusal) {
        heard.push(refusal);
      }
    }

    const nats = { servers: stack.broker.url, reconnectTimeWait: 100 };
    const settings = { nats, requester: 'requester', namespace, durable: namespace, ...options };
    @Module({ imports: [CountersignModule.forRoot(settings)], controllers: [Payouts] })
    class Billing {}

    const app = await NestFactory.createMicroservice(Billing, {
      logger: false,
      inject: [CountersignTransport],
      useFactory: (strategy) => ({ strategy }),
    } as any);
    apps.push(app);
    await app.listen();
    return {
      heard,
      request: (id, more = {}) =>
        app.get(Payouts).countersign.request({ id, name: 'payout', content: 120, ...more }),
      stop: () => apps.splice(apps.indexOf(app), 1)[0].close(),
    };
  };
}
