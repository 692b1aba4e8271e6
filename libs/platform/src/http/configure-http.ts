import type { RequestListener, Server } from 'node:http';
import { LIMITS, parseExactJson, Problem, Settings } from '@countersign/contracts';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import { Authenticator } from '../identity/authenticator';
import { Runtime } from '../service';
import { ContractPipe } from './contract.pipe';
import type { FrontDoor } from './front-door';
import { ProblemFilter, sendProblem } from './problem.filter';

const DEFAULT_REQUESTS_PER_MINUTE = 600_000;
const SIGNED_BODY_BYTES = 1024 * 1024;

export function adapterBehind(door: FrontDoor): FastifyAdapter {
  return new FastifyAdapter({
    serverFactory: (handler: RequestListener): Server => door.serverFor(handler),
    // No service has middleware, and looking for it costs every request.
    skipMiddie: true,
    bodyLimit: LIMITS.bodyBytes,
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

  // Its signature can only be checked once it is read, so anybody can make us hold such a body.
  fastify.addHook('onRoute', (route) => {
    if (route.config?.isPublic && route.config.rawBody) route.bodyLimit = SIGNED_BODY_BYTES;
  });

  // Whatever type it claims, as `curl -d` calls its JSON a form.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', { parseAs: 'buffer' }, parseBody);

  app.useGlobalPipes(new ContractPipe());
  app.useGlobalFilters(new ProblemFilter());
}

function parseBody(request: FastifyRequest, bytes: Buffer): Promise<unknown> {
  return new Promise((resolve) => {
    if (request.is404 || request.routeOptions.config.rawBody) resolve(bytes);
    else resolve(bytes.length === 0 ? undefined : parseExactJson(bytes));
  });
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
