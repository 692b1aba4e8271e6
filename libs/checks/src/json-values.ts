/** How JSON enters and leaves CEL. */
import {
  celEnv,
  celFunc,
  celMap,
  CelScalar,
  isCelList,
  isCelMap,
  isCelUint,
  type CelInput,
} from '@bufbuild/cel';
import { strings } from '@bufbuild/cel/ext';
import type { JsonValue } from '@countersign/contracts';

const { DOUBLE, INT, STRING } = CelScalar;

const ARITHMETIC: Record<string, (left: number, right: number) => number> = {
  '_+_': (left, right) => left + right,
  '_-_': (left, right) => left - right,
  '_*_': (left, right) => left * right,
  '_/_': (left, right) => left / right,
  '_%_': (left, right) => left % right,
};

/** Every comparison with NaN is false, so it would slip past a rule that rejects. */
function finite(value: number): number {
  if (!Number.isFinite(value)) throw new Error('not a finite number');
  return value;
}

/** A JSON number is a double and `2` is an int. Plain CEL compares the two but cannot add them. */
const mixedArithmetic = Object.entries(ARITHMETIC).flatMap(([operator, apply]) => {
  const compute = (left: number | bigint, right: number | bigint) =>
    finite(apply(Number(left), Number(right)));
  return [
    celFunc(operator, [DOUBLE, DOUBLE], DOUBLE, compute),
    celFunc(operator, [DOUBLE, INT], DOUBLE, compute),
    celFunc(operator, [INT, DOUBLE], DOUBLE, compute),
  ];
});

const textToDouble = celFunc('double', [STRING], DOUBLE, (text) =>
  finite(text.trim() === '' ? NaN : Number(text)),
);

export const environment = celEnv({ funcs: [...strings, ...mixedArithmetic, textToDouble] });

/** Several rules read the same content, which is converted once. Values are never mutated. */
const converted = new WeakMap<object, CelInput>();

export function toCel(value: unknown): CelInput {
  if (typeof value !== 'object' || value === null) return convert(value);
  const known = converted.get(value) ?? convert(value);
  converted.set(value, known);
  return known;
}

/** Given plain objects, the library would take a key `$typeName` or `constructor` for a type. */
function convert(value: unknown): CelInput {
  if (typeof value !== 'object' || value === null) return (value ?? null) as CelInput;
  if (Array.isArray(value)) return value.map(convert);
  const entries = new Map<string, CelInput>();
  for (const [key, member] of Object.entries(value)) {
    if (member !== undefined) entries.set(key, convert(member));
  }
  // The library's own `has` overlooks a key whose value is null.
  return Object.assign(celMap(entries), { has: (key: unknown) => entries.has(key as string) });
}

/** Undefined for what JSON cannot hold, such as bytes or a timestamp. */
export function fromCel(value: unknown): JsonValue | undefined {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number') return Number.isFinite(value) ? value : undefined;
  if (isCelUint(value)) return fromCel(value.value);
  if (typeof value === 'bigint') {
    return Number.isSafeInteger(Number(value)) ? Number(value) : undefined;
  }
  if (isCelList(value)) {
    const items = [...value].map(fromCel);
    return items.every((item) => item !== undefined) ? items : undefined;
  }
  if (!isCelMap(value)) return undefined;
  const entries = [...value].map(([key, member]) => [key, fromCel(member)] as const);
  const isJson = entries.every(([key, member]) => typeof key === 'string' && member !== undefined);
  return isJson ? (Object.fromEntries(entries) as JsonValue) : undefined;
}
