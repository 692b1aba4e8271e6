import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';

/** Above 10080, which `fetch` and browsers refuse, and below what outgoing connections draw on. */
const PORTS = { from: 11_000, to: 32_000 };

/**
 * A server listens some time after its address was picked, and may be down for a while later. To
 * keep other tests away meanwhile, this holds the UDP port of the same number: TCP is not hindered,
 * every process sees the claim, and the kernel drops it when this one ends.
 */
async function reserve(host: string, port: number) {
  const claim = createSocket('udp4').unref().bind(port, host);
  const isOurs = await bound(claim);
  if (!isOurs) claim.close();
  return isOurs;
}

async function nobodyListens(port: number) {
  const server = createServer().listen(port, '127.0.0.1');
  if (!(await bound(server))) return false;
  await once(server.close(), 'close');
  return true;
}

const bound = (socket: NodeJS.EventEmitter) =>
  once(socket, 'listening').then(
    () => true,
    (error) => (error.code === 'EADDRINUSE' ? false : Promise.reject(error)),
  );

/** A port on 127.0.0.1 that no other test is given while this process lives. */
export async function freePort({ from, to } = PORTS): Promise<number> {
  const [count, first] = [to - from, randomInt(to - from)];
  for (let tried = 0; tried < count; tried++) {
    const port = from + ((first + tried) % count);
    // In this order, because the probe would get in the way of the port's owner.
    if ((await reserve('127.0.0.1', port)) && (await nobodyListens(port))) return port;
  }
  throw new Error(`Every port from ${from} to ${to - 1} is taken.`);
}

/** Linux answers on all of 127/8, so each process can have an address and its usual ports. */
export async function loopbackAddresses(): Promise<() => string> {
  for (;;) {
    const network = `127.${randomInt(1, 255)}.${randomInt(255)}`;
    let host = 0;
    if (await reserve(`${network}.1`, PORTS.from)) return () => `${network}.${++host}`;
  }
}
