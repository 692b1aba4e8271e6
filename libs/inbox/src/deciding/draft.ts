import type { JsonValue, Key } from '@countersign/contracts';
import { useState } from 'react';
import { pathOf } from '../api/http';
import { useIdentity } from '../session/session';

/** What a reviewer has written for one review and not sent. */
export interface Draft {
  /** `confirm` is the look at an edit's difference that comes before sending it. */
  step?: 'reject' | 'stop' | 'edit' | 'confirm';
  reason?: string;
  /** The edit or the answer. */
  content?: JsonValue;
  /** JSON that is half typed, and so newer than `content`. */
  unparsed?: string;
  comment?: string;
}

export type ChangeDraft = (changes: Draft) => void;

export const DISCARDED: Draft = {
  step: undefined,
  reason: undefined,
  content: undefined,
  unparsed: undefined,
};

/** The browser's storage lets a draft outlive a reload or a new sign-in, if there is room in it. */
const drafts = new Map<string, Draft>();

function load(key: string): Draft {
  return drafts.get(key) ?? (JSON.parse(sessionStorage.getItem(key) ?? '{}') as Draft);
}

function save(key: string, draft: Draft): void {
  drafts.set(key, draft);
  sessionStorage.removeItem(key);
  const text = JSON.stringify(draft);
  try {
    if (text !== '{}') sessionStorage.setItem(key, text);
  } catch {
    // Too large for the quota: it is still kept for as long as the page is.
  }
}

export function useDraft(review: Key): [Draft, ChangeDraft] {
  const key = `countersign.draft.${useIdentity().id}/${pathOf(review)}`;
  const [draft, setDraft] = useState(() => load(key));
  function change(changes: Draft): void {
    const changed = { ...load(key), ...changes };
    save(key, changed);
    setDraft(changed);
  }
  return [draft, change];
}
