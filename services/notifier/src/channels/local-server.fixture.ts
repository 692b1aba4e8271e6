import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export type Reply = [status: number, body?: unknown, headers?: Record<string, string>];
export type Answerer = (request: {
  path: string;
  headers: any;
  body: string;
}) => Reply | Promise<Reply>;

/** An HTTP server on loopback, under the stand-ins for Slack and Teams. */
export async function localServer(answer: Answerer) {
  const server = createServer(async (request, response) => {
    const { url: path = '', headers } = request;
    const [status, body = '', fields] = await answer({ path, headers, body: await text(request) });
    response.writeHead(status, fields).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    server,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}

/** Every object anywhere inside a JSON value. */
export function nodesOf(value: unknown): any[] {
  if (typeof value !== 'object' || value === null) return [];
  return [...(Array.isArray(value) ? [] : [value]), ...Object.values(value).flatMap(nodesOf)];
}
