/** Reads the two kinds of interrupt that `humanInTheLoopMiddleware` raises. */
import { CountersignError } from '../http/errors';

export interface Interrupt {
  id?: string;
  value?: unknown;
  response_schema?: unknown;
}

export interface HeldAction {
  name: string;
  args: unknown;
  description?: string;
  /** The middleware's `allowedDecisions`. */
  allowed: string[];
  argsSchema?: object;
}

export interface ReadInterrupt {
  id: string;
  /** Raised under `interruptMode: 'per_call'`: one action, answered by a bare decision. */
  perCall: boolean;
  actions: HeldAction[];
}

interface Batch {
  actionRequests: Omit<HeldAction, 'allowed'>[];
  reviewConfigs: { allowedDecisions: string[]; argsSchema?: object }[];
}

interface SingleCall extends Omit<HeldAction, 'allowed'> {
  type: 'tool_approval';
}

interface Schema {
  oneOf?: Schema[];
  anyOf?: Schema[];
  const?: string;
  properties?: Record<string, Schema | undefined>;
}

export function readInterrupt({ id, value, response_schema }: Interrupt): ReadInterrupt {
  const { actionRequests, reviewConfigs, type } = (value ?? {}) as Partial<Batch & SingleCall>;
  if (id && actionRequests && reviewConfigs) {
    const actions = actionRequests.map((action, index) => ({
      ...action,
      allowed: reviewConfigs[index]?.allowedDecisions ?? [],
      argsSchema: reviewConfigs[index]?.argsSchema,
    }));
    return { id, perCall: false, actions };
  }
  if (id && type === 'tool_approval' && response_schema) {
    return {
      id,
      perCall: true,
      actions: [{ ...(value as SingleCall), ...offerOf(response_schema) }],
    };
  }
  throw new CountersignError(
    'unknown_interrupt',
    'This interrupt was not raised by humanInTheLoopMiddleware. Resume it yourself, and pass on only the others.',
  );
}

/** A per-call interrupt says what may be decided only through the schema of its answer. */
function offerOf(answer: Schema): Pick<HeldAction, 'allowed' | 'argsSchema'> {
  const choices = answer.oneOf ?? answer.anyOf ?? [answer];
  const allowed = choices.flatMap((choice) => choice.properties?.type?.const ?? []);
  const args = choices
    .map((choice) => choice.properties?.edited_action?.properties?.args)
    .find(Boolean);
  // A reference would dangle outside the whole schema. LangGraph checks such an edit on resuming.
  return { allowed, argsSchema: JSON.stringify(args ?? {}).includes('"$ref"') ? undefined : args };
}
