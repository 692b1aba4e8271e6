export { checkPipeline } from './check-pipeline';
export { planPipeline, type Plan, type PlannedTask } from './plan';
export { BINDINGS } from './references';
export type { CheckOptions } from './rule';
export { resolveInput, scopeOf, UnresolvedReference, type Scope, type TaskResult } from './scope';
export { lookUp, substitute, textOf, variablesOf } from './variables';
