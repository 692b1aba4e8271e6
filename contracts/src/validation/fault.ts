import { closest, distance } from 'fastest-levenshtein';

export type Path = readonly (string | number)[];

/** One thing wrong with a document. The message never repeats the value, which may be secret. */
export interface Fault {
  readonly path: Path;
  readonly message: string;
}

const LONGEST_KEY_SHOWN = 64;

/** `tasks[2].name`. Keys are the sender's text, so odd ones are quoted and long ones cut. */
export function formatPath(path: Path): string {
  return path
    .map((step, index) => {
      if (typeof step === 'number') return `[${step}]`;
      const key = step.slice(0, LONGEST_KEY_SHOWN);
      if (!/^[\w$-]+$/.test(key)) return `[${JSON.stringify(key)}]`;
      return index === 0 ? key : `.${key}`;
    })
    .join('');
}

export function describeFault({ path, message }: Fault): string {
  return `${formatPath(path) || 'The document'} ${message}`;
}

/** `; did you mean "x"?` for the nearest known word, or the known words when none is near. */
export function suggest(word: string, known: readonly string[]): string {
  if (known.length === 0) return '';
  const typed = word.slice(0, LONGEST_KEY_SHOWN).toLowerCase();
  const lowered = known.map((candidate) => candidate.toLowerCase());
  const nearest = closest(typed, lowered);
  const isNear = distance(typed, nearest) <= Math.max(2, typed.length / 2);
  if (isNear) return `; did you mean "${known[lowered.indexOf(nearest)]}"?`;
  return `; known: ${known.slice(0, 30).join(', ')}`;
}
