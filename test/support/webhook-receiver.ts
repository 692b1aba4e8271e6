import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';

export interface WebhookCall {
  /** The `webhook-id` header. */
  id: string;
  event: { id: string; type: string; traceparent?: string; data: any };
  headers: IncomingHttpHeaders;
  body: string;
  at: number;
}

/** A status, a status with headers, or undefined for 204. A promise keeps the caller waiting. */
export type WebhookAnswer = number | [number, Record<string, string>] | undefined;

/** A webhook endpoint on loopback. It answers 401 to what the `standardwebhooks` library refuses. */
export class WebhookReceiver {
  readonly secret = `whsec_${randomBytes(32).toString('base64')}`;
  /** Every rightly signed request, whatever it was answered. */
  readonly calls: WebhookCall[] = [];
  /** Those that were answered 2xx. */
  readonly accepted: WebhookCall[] = [];
  answer: (call: WebhookCall) => WebhookAnswer | Promise<WebhookAnswer> = () => undefined;

  private readonly server = createServer(async (request, response) => {
    const { headers } = request;
    let call: WebhookCall;
    try {
      const body = await text(request);
      const event = new Webhook(this.secret).verify(body, headers as Record<string, string>);
      const id = String(headers['webhook-id']);
      call = { id, event: event as WebhookCall['event'], headers, body, at: Date.now() };
    } catch {
      return response.writeHead(401).end();
    }
    this.calls.push(call);
    const answer = (await this.answer(call)) ?? 204;
    const [status, fields] = typeof answer === 'number' ? [answer, {}] : answer;
    if (status < 300) this.accepted.push(call);
    response.writeHead(status, fields).end();
  });

  static async start(): Promise<WebhookReceiver> {
    const receiver = new WebhookReceiver();
    await once(receiver.server.listen(0, '127.0.0.1'), 'listening');
    return receiver;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/hook`;
  }

  /** An item for `channels` in the settings. */
  channel(name = 'hook', settings: object = {}) {
    return { name, type: 'webhook' as const, url: this.url, secret: this.secret, ...settings };
  }

  /** The accepted events about one review or run, each once, as `eventsAbout(id, 'decided')`. */
  eventsAbout(id: string, name?: string): WebhookCall['event'][] {
    const events = new Map(this.accepted.map(({ event }) => [event.id, event]));
    return [...events.values()].filter(
      ({ type, data }) => data.id === id && (!name || type.split('.').at(-2) === name),
    );
  }

  async close(): Promise<void> {
    this.server.closeAllConnections();
    await once(this.server.close(), 'close');
  }
}
