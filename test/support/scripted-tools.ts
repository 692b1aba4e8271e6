import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface ToolRequest {
  tool: string;
  headers: IncomingHttpHeaders;
  body: any;
  at: number;
}

/** `json` is sent as JSON, and `text` as it is. */
export interface ToolReply {
  status?: number;
  headers?: Record<string, string>;
  json?: unknown;
  text?: string;
}

type Script = (request: ToolRequest) => ToolReply | Promise<ToolReply>;

/** HTTP tools on loopback. Without a script, each answers `{ received: BODY }`. */
export class ScriptedTools {
  private readonly scripts = new Map<string, Script>();
  private readonly server = createServer(async (incoming, response) => {
    const { url, headers } = incoming;
    const request = { tool: url.slice(1), headers, body: await json(incoming), at: Date.now() };
    const text = JSON.stringify(request.body);
    const marker = [...this.scripts.keys()].findLast((each) => text.includes(each));
    const reply = await (this.scripts.get(marker) ?? echo)(request);
    const type = 'json' in reply ? 'application/json' : 'text/plain';
    response.writeHead(reply.status ?? 200, { 'content-type': type, ...reply.headers });
    response.end('json' in reply ? JSON.stringify(reply.json) : reply.text);
  });

  static async start() {
    const tools = new ScriptedTools();
    await once(tools.server.listen(0, '127.0.0.1'), 'listening');
    return tools;
  }

  url(tool: string) {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/${tool}`;
  }

  /** Answers bodies that hold `marker` in turn, the last reply repeating. Returns their list. */
  on(marker: string, ...replies: (ToolReply | Script)[]): ToolRequest[] {
    const seen: ToolRequest[] = [];
    this.scripts.set(marker, (request) => {
      const reply = replies[Math.min(seen.push(request), replies.length) - 1] ?? echo;
      return typeof reply === 'function' ? reply(request) : reply;
    });
    return seen;
  }

  async stop() {
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }
}

function echo({ body }: ToolRequest): ToolReply {
  return { json: { received: body } };
}
