import {
  suggest,
  type Fault,
  type JsonObject,
  type Path,
  type Settings,
} from '@countersign/contracts';
import type { Plan } from './plan';

/** How a pipeline is to be run. */
export interface CheckOptions {
  /** The run's. */
  variables?: JsonObject;
  unattended?: boolean;
  /** `default` by default. */
  namespace?: string;
  /** Without them, the names of models and tools are taken on trust. */
  settings?: Pick<Settings, 'models' | 'tools' | 'policies'>;
}

/** Rules yield their faults one by one, so that a check can stop once it has enough. */
export type Rule = (plan: Plan, options: CheckOptions) => Iterable<Fault>;

export function quoted(name: string | number): string {
  return JSON.stringify(String(name).slice(0, 128));
}

/** `what` completes "which is not …". `remedy` is for when there is no name to suggest. */
export function unknownName(
  path: Path,
  name: string | number,
  what: string,
  known: Iterable<string>,
  remedy?: string,
): Fault {
  const hint = suggest(String(name), [...known]) || (remedy ? `; ${remedy}` : '');
  return { path, message: `names ${quoted(name)}, which is not ${what}${hint}` };
}
