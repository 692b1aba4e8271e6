import Ajv from 'ajv/dist/2020';
import addFormats from 'ajv-formats';

const patternOf = (template: string, part: string) =>
  new RegExp(`^${template.replaceAll('.', '\\.').replace(/\{\w+\}/g, part)}$`);

/** The documents allow for later fields. Here, a field that they do not describe is a fault. */
function validatorOf({ components }) {
  const ajv = new Ajv({ strict: false, allErrors: true });
  addFormats(ajv);
  const closed = Object.entries<any>(components.schemas).map(([name, schema]) => [
    name,
    { ...(schema.properties && { additionalProperties: false }), ...schema },
  ]);
  const linked = (schema) => JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"document#/'));
  ajv.addSchema({ components: { schemas: Object.fromEntries(closed) } }, 'document');

  return (schema, value): string[] =>
    ajv.validate(linked(schema), value)
      ? []
      : ajv.errors.map((e) => `${e.instancePath} ${e.message} ${JSON.stringify(e.params)}`);
}

/** Checks answers against an OpenAPI document, and remembers which routes it has seen succeed. */
export class OpenApi {
  /** Those that answer JSON, as `post /v1/reviews`. */
  readonly unseen = new Set<string>();
  private readonly validate;

  constructor(private readonly document) {
    this.validate = validatorOf(document);
    for (const [path, methods] of Object.entries<any>(document.paths)) {
      for (const [method, { responses }] of Object.entries<any>(methods)) {
        if (JSON.stringify(responses).includes('"application/json"')) {
          this.unseen.add(`${method} ${path}`);
        }
      }
    }
  }

  faultsOf(method: string, url: string, { status, headers, body }): string[] {
    const [path, methods] =
      Object.entries<any>(this.document.paths).find(([template]) =>
        patternOf(template, '[^/]+').test(url.split('?')[0]),
      ) ?? [];
    const responses = methods?.[method]?.responses;
    const type = headers.get('content-type')?.split(';')[0];
    const described = (responses?.[status] ?? responses?.default)?.content?.[type];
    if (!described) return [`${status} ${type} is not described`];
    if (status < 300) this.unseen.delete(`${method} ${path}`);
    return this.validate(described.schema ?? {}, body);
  }
}

/** Checks messages against an AsyncAPI document, and remembers which channels it has seen. */
export class AsyncApi {
  readonly unseen: Set<string>;
  private readonly validate;

  constructor(private readonly document) {
    this.validate = validatorOf(document);
    this.unseen = new Set(Object.keys(document.channels));
  }

  channelOf(subject: string): string | undefined {
    return Object.entries<any>(this.document.channels).find(
      ([, { address }]) => address && patternOf(address, '[^.]+').test(subject),
    )?.[0];
  }

  /** An event must fit the message that its type names, and anything else one of the channel's. */
  faultsOf(channel: string, message): string[] {
    const { messages } = this.document.channels[channel];
    const candidates = message.specversion ? [messages[message.type]] : Object.values(messages);
    if (!candidates[0]) return [`${message.type} is not described`];
    this.unseen.delete(channel);
    const faults = candidates.map(({ payload }) => this.validate(payload, message));
    return faults.some(({ length }) => length === 0) ? [] : faults.flat();
  }
}
