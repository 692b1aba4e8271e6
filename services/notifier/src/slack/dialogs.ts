import { parseExactJson, type DecisionRequest, type Review } from '@countersign/contracts';
import type { KnownBlock, ModalView } from '@slack/types';
import { displayText } from '../messages/excerpt';
import { LONGEST_TEXT, plain, type Target } from './blocks';

/** What a dialog remembers between its opening and its submission. */
export interface DialogState extends Target {
  post: { channel: string; ts: string };
  /** The content is not a string, so the edit is read as JSON. */
  isJson?: boolean;
}

export type DialogName = 'reject' | 'edit';

/** A dialog's values by block. Each block here has one element, named `value`. */
export type DialogValues = Record<
  string,
  { value?: { value?: string | null; selected_options?: unknown[] } } | undefined
>;

/** The block under which each dialog shows a refusal. */
export const MAIN_BLOCK = { reject: 'reason', edit: 'content' } as const;

export function rejectDialog(state: DialogState, review: Review): ModalView {
  const hint = review.run
    ? 'The next attempt is given these words.'
    : 'The requester can read this.';
  const blocks = [textInput('reason', 'Reason', { optional: true, hint })];
  if (review.run) {
    const options = [{ text: plain('Stop the run instead of redrafting'), value: 'final' }];
    blocks.push({
      type: 'input',
      block_id: 'final',
      optional: true,
      label: plain('Run'),
      element: { type: 'checkboxes', action_id: 'value', options },
    });
  }
  return dialog('reject', 'Reject', 'Reject', state, blocks);
}

export function editDialog(state: DialogState, { content }: Review): ModalView {
  const isJson = typeof content !== 'string';
  return dialog('edit', 'Edit and approve', 'Approve', { ...state, isJson }, [
    textInput('content', isJson ? 'Content, as JSON' : 'Content', {
      hint: 'This version is what you approve.',
      initial: displayText(content),
    }),
    textInput('reason', 'Reason', { optional: true, hint: 'What you changed, and why.' }),
  ]);
}

/** Throws a `Problem` for an edit that is not the JSON it has to be. */
export function decisionOf(
  name: DialogName,
  { digest, isJson }: DialogState,
  values: DialogValues,
): DecisionRequest {
  const reason = values.reason?.value?.value || undefined;
  if (name === 'reject') {
    const final = values.final?.value?.selected_options?.length ? true : undefined;
    return { action: 'reject', reason, digest, final };
  }
  const text = values.content?.value?.value ?? '';
  return { action: 'edit', reason, digest, content: isJson ? parseExactJson(text) : text };
}

function dialog(
  name: DialogName,
  title: string,
  submit: string,
  state: DialogState,
  blocks: KnownBlock[],
): ModalView {
  return {
    type: 'modal',
    callback_id: name,
    title: plain(title),
    submit: plain(submit),
    close: plain('Cancel'),
    private_metadata: JSON.stringify(state),
    blocks,
  };
}

function textInput(
  block: string,
  label: string,
  { optional, hint, initial }: { optional?: boolean; hint: string; initial?: string },
): KnownBlock {
  return {
    type: 'input',
    block_id: block,
    optional,
    label: plain(label),
    hint: plain(hint),
    element: {
      type: 'plain_text_input',
      action_id: 'value',
      multiline: true,
      max_length: LONGEST_TEXT,
      initial_value: initial || undefined,
    },
  };
}
