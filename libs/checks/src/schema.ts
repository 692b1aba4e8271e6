import { isRecord, type Fault, type JsonObject, type Path } from '@countersign/contracts';
import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import addFormats from 'ajv-formats';
import { Ajv2019 } from 'ajv/dist/2019';
import { Ajv2020 } from 'ajv/dist/2020';
import canonicalize from 'canonicalize';
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { OUT_OF_TIME, TIME_LIMIT_MS, withinTimeLimit } from './time-limit';

/** The message completes a sentence that starts with the schema's name. */
export class SchemaError extends Error {
  override name = 'SchemaError';
}

const DIALECTS = { '2020-12': Ajv2020, '2019-09': Ajv2019, 'draft-07': Ajv };
type Dialect = keyof typeof DIALECTS;

/** RE2 matches in linear time, whatever the pattern. Ajv tells patterns apart by `toString`. */
const regExp = Object.assign(
  (pattern: string) => {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
    return { test: (text: string) => compiled.test(text), toString: () => pattern };
  },
  { code: 're2js' },
);

/** No defaults and no coercion: checking never alters a value. No `loadSchema`: nothing is fetched. */
const OPTIONS: Options = { strict: false, logger: false, ownProperties: true };

const metaCheckers = new Map<Dialect, Ajv>();
const validators = new LRUCache<string, ValidateFunction>({
  max: 200,
  maxSize: 1024 * 1024,
  sizeCalculation: (_, text) => text.length,
});

/** Why `schema` cannot be used, worded as the message of a `Fault`. */
export function schemaFault(schema: JsonObject): string | undefined {
  try {
    validatorOf(schema);
    return undefined;
  } catch (error) {
    if (error instanceof SchemaError) return error.message;
    throw error;
  }
}

/** Where `value` first fails `schema`, below `path`; empty if it meets it. Never quotes a value. */
export function faultsAgainst(schema: JsonObject, value: unknown, path: Path = []): Fault[] {
  const validate = validatorOf(schema);
  const unchecked = (cause: string) => [{ path, message: `could not be checked: ${cause}` }];
  try {
    const isValid = withinTimeLimit(() => validate(value));
    if (isValid === OUT_OF_TIME) return unchecked(`the schema took more than ${TIME_LIMIT_MS} ms`);
    return isValid ? [] : (validate.errors ?? []).map((error) => faultOf(error, value, path));
  } catch (error) {
    if ((error as Error).name !== 'RangeError') throw error;
    return unchecked('the schema refers to itself without end');
  }
}

function validatorOf(schema: JsonObject): ValidateFunction {
  const text = JSON.stringify(schema);
  const validate = validators.get(text) ?? compile(schema);
  validators.set(text, validate);
  return validate;
}

function compile({ $schema, ...schema }: JsonObject): ValidateFunction {
  const dialect = dialectOf($schema);
  const meta = metaCheckers.get(dialect) ?? new DIALECTS[dialect](OPTIONS);
  metaCheckers.set(dialect, meta);
  // Ajv would answer with a promise, which reads as "valid".
  if (schema.$async) throw new SchemaError('may not use $async');
  try {
    if (meta.validateSchema(schema) !== true) {
      throw new Error(meta.errorsText(meta.errors?.slice(0, 1), { dataVar: '#' }));
    }
    return compilerFor(dialect).compile(schema);
  } catch (error) {
    throw new SchemaError(`is not a usable JSON Schema (${dialect}): ${causeOf(error as Error)}`);
  }
}

function causeOf(error: Error): string {
  if ('missingRef' in error) return `${error.message}; a $ref must point within the schema`;
  if (!error.message.includes('parsing regexp')) return error.message;
  return `${error.message}; patterns are RE2, without lookaround or backreferences`;
}

function dialectOf(uri: unknown = '2020-12'): Dialect {
  const dialects = Object.keys(DIALECTS) as Dialect[];
  const dialect = dialects.find((name) => typeof uri === 'string' && uri.includes(name));
  if (!dialect) throw new SchemaError(`has an unknown $schema; known: ${dialects.join(', ')}`);
  return dialect;
}

/** One for each schema, since an instance keeps all that it compiles and lets `$id`s collide. */
function compilerFor(dialect: Dialect): Ajv {
  const options = { ...OPTIONS, meta: false, validateSchema: false, code: { regExp } };
  const ajv = new DIALECTS[dialect]({ ...options, inlineRefs: false });
  addFormats(ajv, { keywords: false });
  // Ajv's own compares every pair of items.
  return ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    errors: false,
    error: { message: 'must not have duplicate items' },
    validate: (unique: boolean, items: unknown[]) =>
      !unique || new Set(items.map((item) => canonicalize(item))).size === items.length,
  });
}

function faultOf(error: ErrorObject, value: unknown, base: Path): Fault {
  const path = [...base];
  let place = value;
  for (const token of error.instancePath.split('/').slice(1)) {
    const key = token.replaceAll('~1', '/').replaceAll('~0', '~');
    path.push(isRecord(place) ? key : Number(key));
    place = (place as Record<string, unknown>)[key];
  }
  const { additionalProperty, allowedValues } = error.params as {
    additionalProperty?: string;
    allowedValues?: unknown[];
  };
  if (additionalProperty !== undefined) {
    return { path: [...path, additionalProperty], message: 'is not a field of the schema' };
  }
  if (allowedValues) {
    return { path, message: `must be one of ${JSON.stringify(allowedValues).slice(0, 1000)}` };
  }
  return { path, message: (error.message ?? 'does not meet the schema').slice(0, 1000) };
}
