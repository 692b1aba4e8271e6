import { BINDINGS, compileExpression, ExpressionError } from '@countersign/checks';

/** Whether a `when` or `while` holds, or why it cannot be evaluated. */
export function holds(
  field: 'when' | 'while',
  condition: string,
  scope: object,
): boolean | ExpressionError {
  try {
    return compileExpression(condition, BINDINGS[field]).holds({ ...scope });
  } catch (error) {
    if (error instanceof ExpressionError) return error;
    throw error;
  }
}
