import { createHash } from 'node:crypto';

/** Random choices that the same seed repeats, on any machine. */
export class Dice {
  private throws = 0;

  constructor(private readonly seed: string) {}

  /** From `least` to `most`, both included. */
  between(least: number, most: number): number {
    const hash = createHash('sha256').update(`${this.seed}/${this.throws++}`).digest();
    return least + (hash.readUInt32BE() % (most - least + 1));
  }

  oneIn(many: number): boolean {
    return this.between(1, many) === 1;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.map(() => left.splice(this.between(0, left.length - 1), 1)[0]);
  }
}
