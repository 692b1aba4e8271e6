/** Does everything that a task refers to exist? */
import { fieldsOf, TaskInfo, type Fault, type JsonObject, type Path } from '@countersign/contracts';
import { expressionFault } from '../expression';
import type { Reference } from '../references';
import type { Plan } from './plan';
import {
  BINDINGS,
  isReference,
  parseReference,
  referencesOf,
  stringsIn,
  usesOf,
} from './references';
import { unknownName, type CheckOptions } from './rule';
import { RESULT_FIELDS } from './scope';
import { variablesOf } from './variables';

export const DECLARE_IT = 'add it to "variables", or give it when the run starts';

export function* referenceFaults(plan: Plan, options: CheckOptions): Generator<Fault> {
  for (const task of plan.tasks) {
    const { spec } = task;
    const at = ['tasks', task.index];
    const variables = variablesOf(plan, options.variables, task);
    for (const { site, path, reference } of usesOf(spec)) {
      if (site === 'when' || site === 'while') continue;
      yield* targetFaults(plan, variables, [...at, ...path], reference);
    }
    for (const [path, text] of stringsIn(spec.input, [...at, 'input'])) {
      if (!isReference(text) || parseReference(text)) continue;
      const message = `starts like a reference but is not one; write only $tasks.NAME.output, $tasks["A name"].output, $history[0], $memory.human_input.KEY or $variables.KEY`;
      yield { path, message };
    }
    yield* conditionFaults(plan, variables, [...at, 'when'], spec.when, 'when');
    yield* conditionFaults(plan, variables, [...at, 'loop', 'while'], spec.loop?.while, 'while');
  }
}

export function* conditionFaults(
  plan: Plan,
  variables: JsonObject,
  path: Path,
  source: string | undefined,
  kind: keyof typeof BINDINGS,
): Generator<Fault> {
  if (source === undefined) return;
  const message = expressionFault(source, BINDINGS[kind]);
  if (message) yield { path, message: spellingFault(plan, source) ?? message };
  for (const reference of referencesOf(source, BINDINGS[kind])) {
    const [root, key] = reference;
    // An expression that asks whether a variable is set allows for its absence.
    if (root === 'variables' && source.includes(`has(variables.${key})`)) continue;
    for (const fault of targetFaults(plan, variables, path, reference)) {
      yield { path, message: spellingFault(plan, source) ?? fault.message };
    }
  }
}

/** Two habits from `input` that CEL's own messages do not explain. */
function spellingFault(plan: Plan, source: string): string | undefined {
  if (/\$(tasks|memory|history|variables)\b/.test(source)) {
    return 'is not valid CEL: leave out the "$", which only a reference in "input" has';
  }
  const [, name] = /\btasks\.(\w+(?:-\w+)+)/.exec(source) ?? [];
  if (name === undefined || !plan.byName.has(name)) return undefined;
  return `reads the "-" in a task's name as a minus; write tasks["${name}"]`;
}

function* targetFaults(
  plan: Plan,
  variables: JsonObject,
  path: Path,
  [root, first, second]: Reference,
): Generator<Fault> {
  function* among(
    step: string | number | undefined,
    known: ReadonlyMap<string, unknown> | ReadonlySet<string>,
    what: string,
    remedy?: string,
  ): Generator<Fault> {
    if (step === undefined || known.has(String(step))) return;
    yield unknownName(path, step, what, known.keys(), remedy);
  }

  const variable = root === 'variables' ? first : root === 'memory' && first === 'input' && second;
  if (variable && !Object.hasOwn(variables, variable)) {
    yield unknownName(path, variable, 'a variable', Object.keys(variables), DECLARE_IT);
  }
  if (root === 'task') yield* among(first, fieldsOf(TaskInfo), 'a field of "task"');
  if (root === 'tasks') {
    yield* among(first, plan.byName, 'a task');
    yield* among(second, new Set(RESULT_FIELDS), "a field of a task's result");
  }
  if (root === 'memory') yield* among(first, new Set(['human_input', 'input']), 'part of memory');
  if (root === 'memory' && first === 'human_input') {
    yield* among(second, plan.byMemoryKey, 'a memoryKey', 'set it on the "ask" that is meant');
  }
  if (root === 'history' && first !== undefined) {
    if (typeof first === 'number' && plan.tasks[first]) return;
    const message = `is outside the history, whose tasks are [0] to [${plan.tasks.length - 1}] in file order`;
    yield { path, message };
  }
}
