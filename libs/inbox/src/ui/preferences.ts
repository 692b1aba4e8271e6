import { Store } from './store';

export type Theme = 'system' | 'light' | 'dark';

/** A choice that this browser remembers. */
function preference<T extends string>(name: string, initial: T): Store<T> {
  const key = `countersign.${name}`;
  const store = new Store((localStorage.getItem(key) as T | null) ?? initial);
  store.watch(() => localStorage.setItem(key, store.get()));
  return store;
}

export const theme = preference<Theme>('theme', 'system');

/** Speech input types letters by accident, so shortcuts of one key can be turned off. */
export const letterShortcuts = preference<'on' | 'off'>('shortcuts', 'on');
