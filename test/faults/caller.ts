import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import { within } from '@countersign/bus';
import { digestOf } from '@countersign/proofs';
import { tokenOf, type Replica } from '@countersign/testing';
import { ownerOf } from '../support/ingress';
import type { Call, Sighting } from './history';
import type { System } from './system';

/** Beyond the longest pause of a replica, on top of the longest that it may then take. */
const HUNG_MS = 60_000;
/** After this the request also goes to the other replica, so that both may act on it. */
const IMPATIENT_MS = 2000;
const REST_MS = 300;

export interface Request extends Pick<Call, 'verb' | 'id' | 'as' | 'action' | 'digest' | 'waitMs'> {
  path: string;
  /** Makes it a POST. */
  body?: object;
}

export interface Answer extends Call {
  body?: any;
}

export function sightingOf({ id, status, receipt, decision }: any): Sighting {
  const released = decision?.content === undefined ? undefined : digestOf(decision.content);
  return { id, status, receipt, released };
}

const isFinal = ({ status }: Call) => typeof status === 'number' && status < 500;

/** The clients' HTTP. It repeats a request as the contract says, and records every attempt. */
export class Caller {
  private readonly dispatcher = new Agent();
  private readonly inFlight = new Set<Promise<unknown>>();
  /** How many reasons there are to avoid each replica, as a load balancer would. */
  private readonly doubts = new Map<Replica, number>();

  constructor(
    private readonly system: System,
    private readonly calls: Call[],
    private readonly signal: AbortSignal,
  ) {}

  /** The first answer that is neither a failure nor a 503. */
  async insist(sent: Request): Promise<Answer> {
    const replicas = this.system.replicasOf(ownerOf(sent.path));
    for (;;) {
      this.signal.throwIfAborted();
      const trusted = () => replicas.filter((replica) => !this.doubts.get(replica));
      const choices = trusted().length > 0 ? trusted() : replicas;
      const replica = choices[randomInt(choices.length)];
      const attempt = this.once(replica, sent);
      let answer = await within(IMPATIENT_MS + (sent.waitMs ?? 0), attempt, () => undefined);
      if (!answer) this.doubt(replica, attempt);
      while (!answer && trusted().length === 0)
        answer = await within(REST_MS, attempt, () => undefined);
      if (!answer) continue;
      if (isFinal(answer)) return answer;
      this.doubt(replica, sleep(REST_MS));
      if (trusted().length === 0) await sleep(REST_MS);
    }
  }

  once(replica: Replica, { path, body, ...about }: Request, outage?: string): Promise<Answer> {
    const began = Date.now();
    const answered = this.exchange(replica.url + path, about, body).then(({ status, reply }) => {
      const isReview = status === 200 || status === 201 ? reply.label !== undefined : false;
      const saw = isReview ? sightingOf(reply) : undefined;
      const call = { ...about, began, ended: Date.now(), status, code: reply?.code, saw, outage };
      this.calls.push(call);
      this.inFlight.delete(answered);
      return { ...call, body: reply };
    });
    this.inFlight.add(answered);
    return answered;
  }

  /** Waits for the attempts that their clients have left behind, whose answers count too. */
  async finish() {
    await Promise.all(this.inFlight);
  }

  close() {
    return this.dispatcher.destroy();
  }

  private async exchange(url: string, { as, waitMs = 0 }: Omit<Request, 'path'>, body?: object) {
    try {
      const response = await request(url, {
        dispatcher: this.dispatcher,
        method: body ? 'POST' : 'GET',
        headers: { authorization: `Bearer ${tokenOf(as)}`, 'content-type': 'application/json' },
        body: JSON.stringify(body),
        headersTimeout: HUNG_MS + waitMs,
        bodyTimeout: HUNG_MS,
      });
      const isJson = `${response.headers['content-type']}`.includes('json');
      const reply: any = await (isJson ? response.body.json() : response.body.text());
      return { status: response.statusCode, reply };
    } catch ({ code }) {
      return {
        status: /(HEADERS|BODY)_TIMEOUT/.test(code) ? ('hung' as const) : ('lost' as const),
      };
    }
  }

  private doubt(replica: Replica, until: Promise<unknown>) {
    const add = (count: number) =>
      this.doubts.set(replica, (this.doubts.get(replica) ?? 0) + count);
    add(1);
    void until.then(() => add(-1));
  }
}
