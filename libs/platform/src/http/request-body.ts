import { LIMITS, parseExactJson, Problem } from '@countersign/contracts';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import getRawBody, { type RawBodyError } from 'raw-body';

const METHODS_WITH_BODY = ['POST', 'PUT', 'PATCH', 'DELETE'];
/** Its signature can only be checked once it is read, so anybody can make us hold such a body. */
const SIGNED_BODY_BYTES = 1024 * 1024;

/**
 * Reads bodies in place of Fastify. Its reader binds an `AsyncResource` for each one, which on
 * Node 20 costs the gate a tenth of its time.
 */
export function readBodies(fastify: FastifyInstance): void {
  for (const method of METHODS_WITH_BODY) {
    fastify.addHttpMethod(method, { hasBody: false, overrideExisting: true });
  }
  fastify.addHook('onRoute', (route) => {
    if (METHODS_WITH_BODY.includes(String(route.method))) route.preValidation = readBody;
  });
}

/** As JSON whatever type it claims, since `curl -d` calls its JSON a form. */
async function readBody(request: FastifyRequest): Promise<void> {
  const { isPublic, rawBody } = request.routeOptions.config;
  const limit = isPublic && rawBody ? SIGNED_BODY_BYTES : LIMITS.bodyBytes;
  const length = request.headers['content-length'];
  const bytes = await getRawBody(request.raw, { length, limit }).catch((error: RawBodyError) => {
    // The rest is thrown away. Hanging up on a caller that is still sending would hide the answer.
    request.raw.resume();
    if (error.status !== 413) throw new Problem('invalid', 'malformed', 'The body was cut off.');
    throw new Problem('tooLarge', 'too_large', `A body may have ${limit >> 20} MiB.`);
  });
  if (bytes.length > 0) request.body = rawBody ? bytes : parseExactJson(bytes);
}
