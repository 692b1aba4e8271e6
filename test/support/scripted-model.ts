import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export const MODEL_KEY = 'scripted-model-key';

export interface ModelRequest {
  api: 'openai' | 'anthropic';
  headers: IncomingHttpHeaders;
  body: any;
  system: string;
  /** The first user message. */
  prompt: string;
  /** The names of the tools that the model may call. */
  tools: string[];
  /** What its earlier tool calls answered, as text. */
  toolResults: string[];
  at: number;
}

/** Text alone is a complete reply. */
export type ScriptedReply =
  | string
  | {
      text?: string;
      /** Arguments given as text are sent as they are. */
      calls?: { name: string; arguments: object | string }[];
      end?: 'length' | 'refusal';
    }
  | { status: number; headers?: Record<string, string>; code?: string; message?: string };

export type Script = (request: ModelRequest) => ScriptedReply | Promise<ScriptedReply>;

export const SCRIPTED_USAGE = { inputTokens: 11, outputTokens: 7 };

const textIn = (content) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('');

function read(api: ModelRequest['api'], { headers }: IncomingMessage, body): ModelRequest {
  const from = (role) => body.messages.filter((message) => message.role === role);
  const parts = from('user').flatMap(({ content }) => content);
  const results = [...from('tool'), ...parts.filter((part) => part.type === 'tool_result')];
  const mayCall = (body.tool_choice?.type ?? body.tool_choice) !== 'none';
  return {
    api,
    headers,
    body,
    system: textIn(body.system ?? from('system')[0]?.content),
    prompt: textIn(from('user')[0]?.content),
    tools: mayCall ? (body.tools ?? []).map((tool) => (tool.function ?? tool).name) : [],
    toolResults: results.map(({ content }) => textIn(content)),
    at: Date.now(),
  };
}

/** What the real APIs refuse: a wrong key, a missing field, a tool call without its result. */
function refusalOf({ api, headers, body, tools, toolResults }: ModelRequest) {
  const key = api === 'openai' ? headers.authorization?.slice(7) : headers['x-api-key'];
  if (key !== MODEL_KEY) return { status: 401, code: 'authentication_error' };
  const calls = body.messages
    .filter(({ role }) => role === 'assistant')
    .flatMap((said) => said.tool_calls ?? said.content.filter(({ type }) => type === 'tool_use'));
  const isValid =
    body.model &&
    (api === 'openai' || (body.max_tokens > 0 && headers['anthropic-version'])) &&
    (calls.length === 0 || body.tools?.length > 0) &&
    calls.length === toolResults.length &&
    tools.every((name) => /^[\w-]{1,64}$/.test(name));
  return isValid ? undefined : { status: 400, code: 'invalid_request_error' };
}

const sent = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

function openAiReply({ text = null, calls = [], end }: any, serial: number): string {
  const tool_calls = calls.map((call, index) => ({
    id: `call_${serial}_${index}`,
    type: 'function',
    function: { name: call.name, arguments: sent(call.arguments) },
  }));
  const message =
    end === 'refusal'
      ? { role: 'assistant', content: null, refusal: text }
      : { role: 'assistant', content: text, ...(calls.length > 0 && { tool_calls }) };
  const finish_reason = end === 'length' ? end : calls.length > 0 ? 'tool_calls' : 'stop';
  const { inputTokens: prompt_tokens, outputTokens: completion_tokens } = SCRIPTED_USAGE;
  return JSON.stringify({
    id: `chatcmpl-${serial}`,
    choices: [{ index: 0, message, finish_reason }],
    usage: { prompt_tokens, completion_tokens },
  });
}

function anthropicReply({ text, calls = [], end }: any, serial: number): string {
  const blocks = [
    ...(text ? [JSON.stringify({ type: 'text', text })] : []),
    ...calls.map(
      ({ name, arguments: input }, index) =>
        `{"type":"tool_use","id":"toolu_${serial}_${index}","name":"${name}","input":${sent(input)}}`,
    ),
  ];
  const ends = { length: 'max_tokens', refusal: 'refusal' };
  const { inputTokens: input_tokens, outputTokens: output_tokens } = SCRIPTED_USAGE;
  const rest = JSON.stringify({
    id: `msg_${serial}`,
    type: 'message',
    role: 'assistant',
    stop_reason: ends[end] ?? (calls.length > 0 ? 'tool_use' : 'end_turn'),
    usage: { input_tokens, output_tokens },
  });
  return `{"content":[${blocks.join()}],${rest.slice(1)}`;
}

/** A stand-in for OpenAI's and Anthropic's APIs on loopback, which answers from a script. */
export class ScriptedModel {
  /** Every request that got as far as the script. */
  readonly requests: ModelRequest[] = [];
  private readonly scripts = new Map<string, Script>();
  private readonly server = createServer(async (incoming, response) => {
    const api = incoming.url.endsWith('/messages') ? 'anthropic' : 'openai';
    const request = read(api, incoming, await json(incoming));
    const answer = refusalOf(request) ?? (await this.answer(request));
    const reply = typeof answer === 'string' ? { text: answer } : answer;
    const type = { 'content-type': 'application/json' };
    if ('status' in reply) {
      const { status, headers, code = 'api_error', message = 'Scripted.' } = reply as any;
      response.writeHead(status, { ...type, ...headers });
      response.end(JSON.stringify({ type: 'error', error: { type: code, code, message } }));
    } else {
      const write = api === 'openai' ? openAiReply : anthropicReply;
      response.writeHead(200, type).end(write(reply, this.requests.length));
    }
  });

  private constructor(private readonly otherwise: Script) {}

  /** `script` answers the requests that nothing given to `on` matches. */
  static async start(script: Script = () => ({ status: 400, code: 'no_script' })) {
    const model = new ScriptedModel(script);
    await once(model.server.listen(0, '127.0.0.1'), 'listening');
    return model;
  }

  /** An entry for `models` in the settings. */
  settings(provider: 'openai-compatible' | 'anthropic' = 'openai-compatible') {
    const baseUrl = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
    return { provider, baseUrl, model: 'scripted', apiKey: MODEL_KEY };
  }

  /** Answers prompts that hold `marker` in turn, the last reply repeating. Returns their list. */
  on(marker: string, ...replies: (ScriptedReply | Script)[]): ModelRequest[] {
    const seen: ModelRequest[] = [];
    this.scripts.set(marker, (request) => {
      const reply = replies[Math.min(seen.push(request), replies.length) - 1];
      return typeof reply === 'function' ? reply(request) : reply;
    });
    return seen;
  }

  async stop(): Promise<void> {
    this.server.close();
    this.server.closeAllConnections();
    await once(this.server, 'close');
  }

  private answer(request: ModelRequest) {
    this.requests.push(request);
    const marker = [...this.scripts.keys()].findLast((text) => request.prompt.includes(text));
    return (this.scripts.get(marker) ?? this.otherwise)(request);
  }
}
