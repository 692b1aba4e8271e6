export interface Approval {
  action: 'approve';
  reason?: string;
}

export interface Rejection {
  action: 'reject';
  reason?: string;
  final?: boolean;
}

export interface Replacement<Output = unknown> {
  action: 'edit' | 'answer';
  content: Output;
  reason?: string;
}

export interface Skip {
  action: 'skip';
}

/** What a `beforeReview` hook answers. */
export type Preflight = Approval | Rejection | Skip;

/** What a `reviewHandler` answers. */
export type Verdict<Output = unknown> = Preflight | Replacement<Output>;

/** The answers of `beforeReview` hooks and review handlers. Nothing else is taken for one. */
export const Review = {
  /** Releases the output as it stands. */
  approve: (reason?: string): Approval => ({ action: 'approve', reason }),

  /** Runs the task again with this reason. From a review handler, `final` stops the run instead. */
  reject: (reason?: string, { final }: { final?: boolean } = {}): Rejection => ({
    action: 'reject',
    reason,
    final,
  }),

  /** Releases this output in place of the task's. For review handlers only. */
  edit: <Output>(output: Output, reason?: string): Replacement<Output> => ({
    action: 'edit',
    content: output,
    reason,
  }),

  /** Answers a question. For review handlers only. */
  answer: <Value>(value: Value): Replacement<Value> => ({ action: 'answer', content: value }),

  /** Leaves it to a person. */
  skip: (): Skip => ({ action: 'skip' }),
};
