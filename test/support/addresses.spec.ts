import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { freePort } from './addresses';
import { Program } from './program';

const only = (port) => ({ from: port, to: port + 1 });

it('gives out no port twice, though nothing listens on it yet', async () => {
  const port = await freePort();
  await expect(freePort(only(port))).rejects.toThrow(`Every port from ${port} to ${port} is taken`);
});

it('lets another process listen on the port, but not claim it', async () => {
  const script = `
    const port = ${await freePort()};
    require('net').createServer().listen(port, '127.0.0.1', () => {
      require('dgram').createSocket('udp4').bind(port, '127.0.0.1').on('error', ({ code }) => {
        console.log(code);
        process.exit();
      }).unref();
    }).unref();`;
  const { stdout } = await new Program(process.execPath, ['--eval', script]).exited;
  expect(stdout).toBe('EADDRINUSE\n');
});

it('passes over a port that something else listens on', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await expect(freePort(only(port))).rejects.toThrow('is taken');
  server.close();
});
