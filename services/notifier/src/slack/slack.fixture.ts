import { createHmac, randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { WebSocketServer, type WebSocket } from 'ws';
import { parse } from 'yaml';
import { localServer, nodesOf, type Reply } from '../channels/local-server.fixture';
import { buttonsOf, messageRefusal, viewRefusal } from './slack-limits.fixture';

const ACK_MS = 3000;
const TRIGGER_MS = 3000;
/** One message a second in each conversation, with the short burst that Slack tolerates. */
const POST_RATE = { most: 2, withinMs: 1500 };
const UPDATE_RATE = { most: 50, withinMs: 60_000 };

/** Callbacks go where the manifest that we ship tells Slack to send them. */
const { interactivity, event_subscriptions } = parse(
  readFileSync(join(__dirname, '../../../../deploy/slack/manifest-http.yaml'), 'utf8'),
).settings;

export interface Posted {
  channel: string;
  ts: string;
  thread_ts?: string;
  text: string;
  blocks: any[];
}

export interface Callback {
  path: string;
  headers: Record<string, string>;
  body: string;
}

/** Stands in for Slack: the Web API with its limits, Socket Mode, and signed callbacks. */
export class FakeSlack {
  readonly token = 'xoxb-stand-in-bot-token';
  readonly appToken = 'xapp-stand-in-app-token';
  readonly signingSecret = 'stand-in-signing-secret';
  /** Where signed callbacks go. */
  callbackUrl = '';
  apiUrl = '';
  /** Each as last updated. */
  readonly messages: Posted[] = [];
  readonly ephemerals: { channel: string; user: string; text: string }[] = [];
  readonly views: any[] = [];
  readonly calls: { method: string; channel?: string; at: number; error?: string }[] = [];
  /** Answers in place of Slack, whenever it returns something. */
  interfere: (method: string, args: any) => Reply | undefined | Promise<Reply | undefined> = () =>
    undefined;

  private readonly triggers = new Map<string, number>();
  private readonly acks = new EventEmitter();
  private http!: Awaited<ReturnType<typeof localServer>>;
  private sockets!: WebSocketServer;

  static async start(): Promise<FakeSlack> {
    const slack = new FakeSlack();
    slack.http = await localServer((request) => slack.answer(request));
    slack.apiUrl = `${slack.http.url}/api/`;
    slack.sockets = new WebSocketServer({ server: slack.http.server }).on(
      'connection',
      (socket) => {
        socket.on('message', (data) => {
          const { envelope_id, payload } = JSON.parse(String(data));
          slack.acks.emit(envelope_id, payload);
        });
        socket.send(JSON.stringify({ type: 'hello' }));
      },
    );
    return slack;
  }

  /** An item for `channels`, posting to the conversation of the same name. */
  channel(name: string, settings: object = {}) {
    const { token, apiUrl } = this;
    return { name, type: 'slack' as const, token, apiUrl, channel: name, ...settings };
  }

  get connections(): WebSocket[] {
    return [...this.sockets.clients];
  }

  messagesAbout(id: string): Posted[] {
    return this.messages.filter(({ blocks }) =>
      nodesOf(blocks).some(({ url }) => url?.endsWith(`/${id}`)),
    );
  }

  /** Keeps the next such call waiting. Resolves when it has come, with the way to let it through. */
  hold(method: string, channel: string): Promise<() => void> {
    return new Promise((hasCome) => {
      this.interfere = (called, args) => {
        if (called !== method || args.channel !== channel) return undefined;
        this.interfere = () => undefined;
        return new Promise((pass) => hasCome(() => pass(undefined)));
      };
    });
  }

  /** The payload of a click on the button with this label. */
  click(message: Posted, label: string, user: string) {
    const { action_id, value } = buttonsOf(message).find(({ text }) => text.text === label);
    const trigger_id = randomUUID();
    this.triggers.set(trigger_id, Date.now());
    return {
      type: 'block_actions',
      user: { id: user, username: 'somebody-else' },
      team: { id: 'T1' },
      channel: { id: message.channel },
      message: { ts: message.ts },
      trigger_id,
      actions: [{ action_id, block_id: 'b', value }],
    };
  }

  /** The payload of a dialog's submission. A field that is not given keeps its initial value. */
  submission(view: any, user: string, typed: Record<string, string | true> = {}) {
    const values = view.blocks.map(({ block_id, element }) => {
      const field =
        element.type === 'checkboxes'
          ? { selected_options: typed[block_id] ? element.options : [] }
          : { value: typed[block_id] ?? element.initial_value ?? null };
      return [block_id, { [element.action_id]: { type: element.type, ...field } }];
    });
    const state = { values: Object.fromEntries(values) };
    return {
      type: 'view_submission',
      user: { id: user },
      trigger_id: randomUUID(),
      view: { ...view, state },
    };
  }

  reaction({ channel, ts }: Posted, reaction: string, user: string) {
    const event = {
      type: 'reaction_added',
      user,
      reaction,
      item: { type: 'message', channel, ts },
    };
    return { type: 'event_callback', event_id: randomUUID(), event };
  }

  sign(payload: any, { secret = this.signingSecret, at = Date.now() } = {}): Callback {
    const isEvent = ['event_callback', 'url_verification'].includes(payload.type);
    const json = JSON.stringify(payload);
    const body = isEvent ? json : String(new URLSearchParams({ payload: json }));
    const timestamp = String(Math.floor(at / 1000));
    const mac = createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex');
    return {
      path: new URL((isEvent ? event_subscriptions : interactivity).request_url).pathname,
      body,
      headers: {
        'content-type': isEvent ? 'application/json' : 'application/x-www-form-urlencoded',
        'x-slack-request-timestamp': timestamp,
        'x-slack-signature': `v0=${mac}`,
      },
    };
  }

  /** Rejects when the acknowledgement takes more than three seconds. */
  async call({ path, headers, body }: Callback, url = this.callbackUrl) {
    const signal = AbortSignal.timeout(ACK_MS);
    const response = await fetch(url + path, { method: 'POST', headers, body, signal });
    const text = await response.text();
    return { status: response.status, body: text ? JSON.parse(text) : {} };
  }

  /** Hands a payload to the app, and gives its acknowledgement, which must come in three seconds. */
  async deliver(payload: any, over: 'http' | 'socket' = 'http'): Promise<any> {
    if (over === 'http') {
      const { status, body } = await this.call(this.sign(payload));
      if (status !== 200) throw new Error(`The app answered ${status}: ${body.detail}`);
      return body;
    }
    const envelope_id = randomUUID();
    const type = payload.type === 'event_callback' ? 'events_api' : 'interactive';
    const acknowledged = once(this.acks, envelope_id, { signal: AbortSignal.timeout(ACK_MS) });
    this.connections[0].send(JSON.stringify({ type, envelope_id, payload }));
    return (await acknowledged)[0];
  }

  async close(): Promise<void> {
    for (const socket of this.connections) socket.terminate();
    await this.http.close();
  }

  private async answer({ path, headers, body }): Promise<Reply> {
    const method = path.replace('/api/', '');
    const args: any = Object.fromEntries(new URLSearchParams(body));
    for (const name of ['blocks', 'view']) args[name] &&= JSON.parse(args[name]);
    const token = method === 'apps.connections.open' ? this.appToken : this.token;
    const reply = (await this.interfere(method, args)) ?? this.throttle(method, args.channel);
    const result: any = reply
      ? { error: `HTTP ${reply[0]}` }
      : headers.authorization === `Bearer ${token}`
        ? this.perform(method, args)
        : { error: 'invalid_auth' };
    this.calls.push({ method, channel: args.channel, at: Date.now(), error: result.error });
    return reply ?? [200, { ok: !result.error, ...result }];
  }

  private throttle(method: string, channel: string): Reply | undefined {
    const rate = { 'chat.postMessage': POST_RATE, 'chat.update': UPDATE_RATE }[method];
    if (!rate) return undefined;
    const recent = this.calls.filter(
      (call) =>
        !call.error &&
        call.method === method &&
        (method === 'chat.update' || call.channel === channel) &&
        Date.now() - call.at < rate.withinMs,
    );
    if (recent.length < rate.most) return undefined;
    const seconds = Math.ceil((recent[0].at + rate.withinMs - Date.now()) / 1000);
    return [429, { ok: false, error: 'ratelimited' }, { 'retry-after': `${seconds}` }];
  }

  private perform(method: string, args: any): object {
    if (method === 'apps.connections.open') return { url: this.http.url.replace('http', 'ws') };
    if (method === 'views.open') {
      const age = Date.now() - (this.triggers.get(args.trigger_id) ?? 0);
      this.triggers.delete(args.trigger_id);
      const error = age > TRIGGER_MS ? 'expired_trigger_id' : viewRefusal(args.view);
      if (!error) this.views.push(args.view);
      return { error };
    }
    const error = messageRefusal(args, method === 'chat.update');
    if (error) return { error };
    if (method === 'chat.postEphemeral') return { message_ts: `${this.ephemerals.push(args)}.0` };
    if (method === 'chat.postMessage') {
      const ts = `1700000000.${String(this.calls.length).padStart(6, '0')}`;
      this.messages.push({ ...args, ts });
      return { channel: args.channel, ts };
    }
    if (method !== 'chat.update') return { error: 'unknown_method' };
    const message = this.messages.find(
      ({ channel, ts }) => channel === args.channel && ts === args.ts,
    );
    if (!message) return { error: 'message_not_found' };
    Object.assign(message, { text: args.text, blocks: args.blocks });
    return { channel: args.channel, ts: args.ts };
  }
}
