/** Where a task names other tasks, answers and variables. */
import type { JsonValue, Path, PipelineTask } from '@countersign/contracts';
import { compileExpression, expressionFault } from '../expression';
import type { Reference } from '../references';

const ROOTS = ['tasks', 'memory', 'history', 'variables'] as const;

/** The names that each kind of expression in a pipeline may use. */
export const BINDINGS = {
  when: ROOTS,
  while: [...ROOTS, 'output', 'text', 'round'],
  check: ['task', 'output', 'text', 'attempt', 'variables'],
} as const;

const START = new RegExp(`^\\$(${ROOTS.join('|')})`);
const STEP = /\.([^\s.[\]]+)|\[(\d{1,9})\]|\["([^"]*)"\]|\['([^']*)'\]/gy;

export type UseSite = 'context' | 'dependsOn' | 'input' | 'when' | 'while';

export interface Use {
  site: UseSite;
  /** Within the task. */
  path: Path;
  reference: Reference;
}

export function isReference(text: string): boolean {
  return START.test(text);
}

/** `$tasks.draft.output.items[0]` as its steps; undefined for anything else. */
export function parseReference(text: string): Reference | undefined {
  const [start, root] = START.exec(text) ?? [];
  if (start === undefined || root === undefined) return undefined;
  const rest = text.slice(start.length);
  const steps = [...rest.matchAll(STEP)];
  if (steps.map(([source]) => source).join('') !== rest) return undefined;
  return [
    root,
    ...steps.map(([, name, index, quoted, single]) => name ?? quoted ?? single ?? Number(index)),
  ];
}

export function* stringsIn(value: JsonValue | undefined, path: Path): Generator<[Path, string]> {
  if (typeof value === 'string') yield [path, value];
  if (typeof value !== 'object' || value === null) return;
  for (const [step, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    yield* stringsIn(member, [...path, step]);
  }
}

/** What an expression refers to. One that does not compile refers to nothing. */
export function referencesOf(
  source: string | undefined,
  bindings: readonly string[],
): readonly Reference[] {
  if (source === undefined || expressionFault(source, bindings)) return [];
  return compileExpression(source, bindings).references;
}

export function* usesOf(task: PipelineTask): Generator<Use> {
  for (const site of ['context', 'dependsOn'] as const) {
    for (const [at, name] of (task[site] ?? []).entries()) {
      yield { site, path: [site, at], reference: ['tasks', name] };
    }
  }
  for (const [path, text] of stringsIn(task.input, ['input'])) {
    const reference = parseReference(text);
    if (reference) yield { site: 'input', path, reference };
  }
  for (const reference of referencesOf(task.when, BINDINGS.when)) {
    yield { site: 'when', path: ['when'], reference };
  }
  for (const reference of referencesOf(task.loop?.while, BINDINGS.while)) {
    yield { site: 'while', path: ['loop', 'while'], reference };
  }
}
