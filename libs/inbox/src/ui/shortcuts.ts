import { useEffect, useEffectEvent } from 'react';
import { letterShortcuts } from './preferences';

/** By key in lower case: `j`, `escape`, `mod+enter`. A false handler leaves its key alone. */
export type Shortcuts = Record<string, (() => void) | false | undefined>;

export const MOD = /Mac|iPhone|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl';

/** A key held down may move through the queue, and do nothing else. */
const REPEATABLE = ['j', 'k'];

function isTyping({ target }: KeyboardEvent): boolean {
  return (
    target instanceof Element &&
    target.matches('textarea, select, input:not([type=radio], [type=checkbox])')
  );
}

export function useShortcuts(shortcuts: Shortcuts): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    // Autofill sends key events that have no key.
    if (!event.key || event.defaultPrevented || event.isComposing || event.altKey) return;
    if (document.querySelector('dialog[open]')) return;
    const name = `${event.metaKey || event.ctrlKey ? 'mod+' : ''}${event.key.toLowerCase()}`;
    if (name.length === 1 && (isTyping(event) || letterShortcuts.get() === 'off')) return;
    const handler = shortcuts[name];
    if (!handler) return;
    event.preventDefault();
    if (!event.repeat || REPEATABLE.includes(name)) handler();
  });

  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    window.addEventListener('keydown', listener);
    return () => window.removeEventListener('keydown', listener);
  }, []);
}
