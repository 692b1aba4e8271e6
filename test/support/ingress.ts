import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { pipeline } from 'node:stream';
import type { Replica } from './replica';

const OWNERS: [RegExp, string][] = [
  [/^\/v1\/(runs|workers)\b/, 'orchestrator'],
  [/^\/v1\/audit\b/, 'audit'],
  [/^\/v1\/(deliveries|channels|slack)\b/, 'notifier'],
];

export const ownerOf = (path: string) =>
  OWNERS.find(([prefix]) => prefix.test(path))?.[1] ?? 'review-gate';

/** One address for services in separate processes. It routes by path, as an ingress does. */
export async function startIngress(port: number, replicas: Replica[]) {
  const server = createServer((incoming, outgoing) => {
    const { url: path = '/', method, headers } = incoming;
    const target = replicas.find(
      ({ services, program }) => services.includes(ownerOf(path)) && program.isRunning,
    );
    if (!target) return void outgoing.writeHead(503).end();
    const onward = request(target.url + path, { method, headers, agent: false }, (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
      pipeline(answer, outgoing, () => undefined);
    });
    onward.on('error', () =>
      outgoing.headersSent ? outgoing.destroy() : outgoing.writeHead(502).end(),
    );
    outgoing.on('close', () => onward.destroy());
    incoming.pipe(onward);
  });
  server.keepAliveTimeout = 75_000;
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return () => server.close().closeAllConnections();
}
