import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/**
 * `cut` resets connections and refuses new ones. `deaf` holds back the replies, and `frozen` both
 * directions, with no word to either end. What was held arrives late, as after a real partition.
 */
export type LinkState = 'open' | 'cut' | 'deaf' | 'frozen';

/** A TCP proxy on loopback, as a piece of network that can fail. */
export class Link {
  /** How many connections it has taken in all. */
  accepted = 0;
  private state: LinkState = 'open';
  private readonly pairs = new Set<[near: Socket, far: Socket]>();
  private readonly server = createServer({ noDelay: true }, (near) => this.join(near));

  private constructor(private readonly farPort: number) {}

  static async to(port: number) {
    const link = new Link(port);
    await once(link.server.listen(0, '127.0.0.1'), 'listening');
    return link;
  }

  get port() {
    return (this.server.address() as AddressInfo).port;
  }

  get connections() {
    return this.pairs.size;
  }

  set(state: LinkState) {
    this.state = state;
    for (const pair of this.pairs) this.wire(pair);
  }

  close() {
    this.set('cut');
    this.server.close();
  }

  private join(near: Socket) {
    if (this.state === 'cut') return void near.destroy();
    const far = connect({ port: this.farPort, host: '127.0.0.1', noDelay: true });
    const pair: [Socket, Socket] = [near, far];
    const end = () => {
      this.pairs.delete(pair);
      for (const socket of pair) socket.destroy();
    };
    for (const socket of pair) socket.on('error', end).on('close', end);
    this.accepted++;
    this.pairs.add(pair);
    this.wire(pair);
  }

  private wire([near, far]: [Socket, Socket]) {
    if (this.state === 'cut') return void near.destroy();
    near.unpipe(far);
    far.unpipe(near);
    if (this.state !== 'frozen') near.pipe(far);
    if (this.state === 'open') far.pipe(near);
  }
}
