import { rm } from 'node:fs/promises';
import { findBroker, LocalBroker, type LocalBrokerOptions } from '@countersign/bus/local';
import { connect } from 'nats';
import { eventually, freePort, scratchDir } from './basics';
import type { BrokerOptions, TestBroker } from './broker';

const SIZE = 3;

/** One `nats-server` of a cluster. It keeps its ports and its data when it is started again. */
export class ClusterNode {
  readonly url: string;
  private server?: LocalBroker;

  constructor(
    readonly name: string,
    readonly options: LocalBrokerOptions,
  ) {
    this.url = `nats://127.0.0.1:${options.port}`;
  }

  async start() {
    const server = (this.server = await LocalBroker.start(this.options));
    const end = () => server.process.kill('SIGKILL');
    process.once('exit', end);
    void server.exited.then(() => process.off('exit', end));
  }

  async kill() {
    await this.server?.stop('SIGKILL');
  }

  get process() {
    return this.server.process;
  }
}

/** A JetStream cluster of three processes on loopback. Give a stack it as its `broker`. */
export class Cluster implements TestBroker {
  readonly url: string;
  /** Makes the services keep a copy of each stream on every node. */
  readonly env = { NATS_REPLICAS: `${SIZE}` };

  constructor(readonly nodes: ClusterNode[]) {
    this.url = nodes.map(({ url }) => url).join(',');
  }

  /** Resolves once the nodes have elected a leader and it knows them all. */
  async start() {
    await Promise.all(this.nodes.map((node) => node.start()));
    const connection = await connect({ servers: this.url.split(',') });
    try {
      await eventually(async () => {
        const manager = await connection.jetstreamManager({ timeout: 1000 });
        await manager.streams.add({ name: 'PROBE', num_replicas: SIZE });
        return manager.streams.delete('PROBE');
      });
    } finally {
      await connection.close();
    }
  }

  async kill() {
    await Promise.all(this.nodes.map((node) => node.kill()));
  }

  async stop() {
    await this.kill();
    for (const { options } of this.nodes)
      await rm(options.dataDir, { recursive: true, force: true });
  }
}

export async function startCluster({ config = '', jetStreamConfig }: BrokerOptions = {}) {
  const binary = await findBroker(console.log);
  const ports = new Set<number>();
  while (ports.size < 2 * SIZE) ports.add(await freePort());
  const clientPorts = [...ports];
  const routePorts = clientPorts.splice(SIZE);
  const routes = routePorts.map((port) => `"nats://127.0.0.1:${port}"`).join(', ');

  const nodes = clientPorts.map((port, index) => {
    const name = `node-${index + 1}`;
    // Clients are told of no other address, so one that was given a proxy's cannot go round it.
    const membership = `server_name: ${name}
      cluster { name: test, listen: "127.0.0.1:${routePorts[index]}", routes: [${routes}], no_advertise: true }`;
    const options = { binary, port, dataDir: scratchDir(), jetStreamConfig };
    return new ClusterNode(name, { ...options, config: `${membership}\n${config}` });
  });
  const cluster = new Cluster(nodes);
  try {
    await cluster.start();
  } catch (error) {
    await cluster.stop();
    throw error;
  }
  return cluster;
}
