import { suggest, type JsonValue, type Review } from '@countersign/contracts';
import { compileExpression, expressionFault } from './expression';

const VARIABLES = ['review', 'content', 'text'];

const FIELDS = [
  'namespace',
  'id',
  'kind',
  'name',
  'label',
  'prompt',
  'contentType',
  'context',
  'labels',
  'riskLevel',
  'requestedBy',
  'onBehalfOf',
  'requirePerson',
  'revises',
  'run',
] as const;

/** What a condition can know of a review. */
export type ReviewFacts = Pick<Review, (typeof FIELDS)[number]>;

/** Why `source` is no condition on a review, worded as the message of a `Fault`. */
export function reviewConditionFault(source: string): string | undefined {
  const fault = expressionFault(source, VARIABLES);
  if (fault) return fault;
  for (const [variable, field] of compileExpression(source, VARIABLES).references) {
    if (variable !== 'review' || field === undefined) continue;
    if (FIELDS.some((known) => known === field)) continue;
    return `reads "${field}", which a review does not have${suggest(String(field), FIELDS)}`;
  }
  return undefined;
}

/** Tests conditions over `review`, `content` and `text`. Each may throw an `ExpressionError`. */
export function reviewConditions(
  review: ReviewFacts,
  content: JsonValue = null,
): (source: string) => boolean {
  let text: string | undefined;
  const variables = {
    review: Object.fromEntries(FIELDS.map((field) => [field, review[field]])),
    content,
    get text(): string {
      return (text ??= typeof content === 'string' ? content : JSON.stringify(content));
    },
  };
  return (source) => compileExpression(source, VARIABLES).holds(variables);
}
