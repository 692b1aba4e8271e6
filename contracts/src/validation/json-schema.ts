import { fieldsOf, type FieldDefinition, type JsonSchema, type Shape } from './shape';

/** Collects the JSON Schemas of contract classes, each once, under its class name. */
export class SchemaSet {
  readonly schemas: Record<string, JsonSchema> = {};

  constructor(
    private readonly refPrefix: string,
    /** Input refuses unknown fields. Output stays open, so that a later release may add to it. */
    private readonly isInput: (shape: Shape) => boolean,
  ) {}

  ref(shape: Shape): JsonSchema {
    if (!(shape.name in this.schemas)) {
      this.schemas[shape.name] = {}; // Reserved first, as a class may refer to itself.
      this.schemas[shape.name] = this.ofClass(shape);
    }
    return { $ref: this.refPrefix + shape.name };
  }

  ofField({ description, schema, nested, list, map }: FieldDefinition): JsonSchema {
    const one = nested ? this.ref(nested()) : schema;
    if (list !== undefined) {
      return { description, type: 'array', items: one, ...bound('maxItems', list) };
    }
    if (map !== undefined) {
      return {
        description,
        type: 'object',
        additionalProperties: one,
        ...bound('maxProperties', map),
      };
    }
    return nested ? { description, allOf: [one] } : { description, ...one };
  }

  private ofClass(shape: Shape): JsonSchema {
    const fields = [...fieldsOf(shape)];
    const required = fields.filter(([, field]) => !field.optional).map(([name]) => name);
    return {
      type: 'object',
      properties: Object.fromEntries(fields.map(([name, field]) => [name, this.ofField(field)])),
      ...(required.length > 0 && { required }),
      ...(this.isInput(shape) && { additionalProperties: false }),
    };
  }
}

function bound(keyword: string, limit: number): JsonSchema {
  return Number.isFinite(limit) ? { [keyword]: limit } : {};
}
