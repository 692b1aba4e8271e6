import { createContext, Script } from 'node:vm';

/** Far above honest use, also of the largest content on a busy machine. */
export const TIME_LIMIT_MS = 2000;

export const OUT_OF_TIME = Symbol('out of time');

const context = createContext({});
const callWork = new Script('work()');

/**
 * Nested loops in an expression, or branching references in a schema, can cost exponential time
 * while staying short. `vm` is no sandbox here: it is Node's one way to interrupt running code.
 */
export function withinTimeLimit<T>(work: () => T): T | typeof OUT_OF_TIME {
  context.work = work;
  try {
    return callWork.runInContext(context, { timeout: TIME_LIMIT_MS }) as T;
  } catch (error) {
    if ((error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return OUT_OF_TIME;
    throw error;
  } finally {
    context.work = undefined;
  }
}
