export const tokenOf = (principal: string) => `token-of-${principal}`;

export interface Answer {
  status: number;
  headers: Headers;
  /** Parsed when it is JSON, and otherwise text. */
  body: any;
}

/** Plain HTTP as one principal, or as nobody. It never retries, and no status makes it throw. */
export class Client {
  constructor(
    readonly url: string,
    readonly token?: string,
  ) {}

  get(path: string, headers?: Record<string, string>) {
    return this.send('GET', path, undefined, headers);
  }

  /** A string or a buffer is sent as it is, and anything else as JSON. */
  post(path: string, body?: unknown, headers?: Record<string, string>) {
    return this.send('POST', path, body, headers);
  }

  async send(method: string, path: string, body?: unknown, headers = {}): Promise<Answer> {
    const isRaw = typeof body === 'string' || Buffer.isBuffer(body);
    const response = await this.fetch(path, {
      method,
      body: isRaw ? body : JSON.stringify(body),
      headers: { ...(body !== undefined && { 'content-type': 'application/json' }), ...headers },
    });
    const text = await response.text();
    const isJson = /[/+]json\b/.test(response.headers.get('content-type') ?? '') && text !== '';
    return {
      status: response.status,
      headers: response.headers,
      body: isJson ? JSON.parse(text) : text,
    };
  }

  fetch(path: string, init: RequestInit = {}) {
    const headers = {
      ...(this.token && { authorization: `Bearer ${this.token}` }),
      ...init.headers,
    };
    return fetch(this.url + path, { redirect: 'manual', ...init, headers });
  }
}
