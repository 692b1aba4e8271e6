/**
 * Finds the characters that could disguise a text from its reader. This file imports nothing, so
 * that the inbox can bundle it.
 */

/** A stretch of text, or one hidden character with the mark that stands for it. */
export interface Stretch {
  text: string;
  mark?: string;
}

// Joiners and variation selectors are what an emoji is made of, so a whole one is matched first.
// The `v` flag is given as text because it is newer than the language level we compile to.
const EMOJI = String.raw`(?=\p{Emoji}(?:\p{Emoji_Modifier}|\u200D|\uFE0F|\u{E0067}))\p{RGI_Emoji}`;
const HIDDEN = String.raw`[[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]--[\t\n]]`;
const SCAN = new RegExp(String.raw`\r\n|${EMOJI}|(${HIDDEN})`, 'gv');

function markOf(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return `⟦U+${hex.padStart(4, '0')}⟧`;
}

/** Splits a text at its control, zero-width and direction characters. Line ends and tabs stay. */
export function splitAtHidden(text: string): Stretch[] {
  const stretches: Stretch[] = [];
  let from = 0;
  for (const { 1: hidden, index } of text.matchAll(SCAN)) {
    if (hidden === undefined) continue;
    if (index > from) stretches.push({ text: text.slice(from, index) });
    stretches.push({ text: hidden, mark: markOf(hidden) });
    from = index + hidden.length;
  }
  if (from < text.length) stretches.push({ text: text.slice(from) });
  return stretches;
}

/** The text with each hidden character replaced by a mark such as `⟦U+202E⟧`. */
export function markHidden(text: string): string {
  return text.replace(SCAN, (match, hidden?: string) => (hidden ? markOf(hidden) : match));
}
