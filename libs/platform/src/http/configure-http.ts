import type { RequestListener, Server } from 'node:http';
import { Problem, Settings } from '@countersign/contracts';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import { Authenticator } from '../identity/authenticator';
import { Runtime } from '../service';
import { ContractPipe } from './contract.pipe';
import type { FrontDoor } from './front-door';
import { ProblemFilter, sendProblem } from './problem.filter';
import { readBodies } from './request-body';

const DEFAULT_REQUESTS_PER_MINUTE = 600_000;

export function adapterBehind(door: FrontDoor): FastifyAdapter {
  return new FastifyAdapter({
    serverFactory: (handler: RequestListener): Server => door.serverFor(handler),
    // No service has middleware, and looking for it costs every request.
    skipMiddie: true,
    routerOptions: { maxParamLength: 1024 },
    frameworkErrors: (error: Error, _: unknown, reply: FastifyReply) => sendProblem(error, reply),
  });
}

/** What holds for every route: who may call, how often, what a body is and what an error is. */
export function configureHttp(app: NestFastifyApplication): void {
  const fastify = app.getHttpAdapter().getInstance();
  const authenticator = app.get(Authenticator);
  const admit = rateLimit(app.get(Settings).limits?.requestsPerMinute);

  fastify.decorate('stopping', app.get(Runtime).stopping);
  fastify.decorateRequest('caller');
  // A hook and not a guard: it runs before the body is read, so a stranger's is never held.
  fastify.addHook('onRequest', async (request, reply) => {
    const { url, config } = request.routeOptions;
    if (!url?.startsWith('/v1/') && !url?.startsWith('/auth/')) return;
    void reply.header('cache-control', 'no-store').header('x-content-type-options', 'nosniff');
    if (config.isPublic) return;
    request.caller = await authenticator.authenticate(request);
    await admit(request.caller.id);
  });

  readBodies(fastify);
  app.useGlobalPipes(new ContractPipe());
  app.useGlobalFilters(new ProblemFilter());
}

function rateLimit(points = DEFAULT_REQUESTS_PER_MINUTE): (principal: string) => Promise<unknown> {
  const limiter = new RateLimiterMemory({ points, duration: 60 });
  return (principal) =>
    limiter.consume(principal).catch(({ msBeforeNext }: RateLimiterRes) => {
      const detail = `A principal may send ${points} requests a minute.`;
      const retryAfter = Math.ceil(msBeforeNext / 1000);
      throw new Problem('rateLimited', 'rate_limited', detail, { retryAfter });
    });
}
