import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { breaksBetween } from './breaks';
import { FIXTURES, releases } from './installation';
import { publicSurface } from './surface';

const today = publicSurface();

describe.each(releases())('a program written against %s', (release) => {
  const documents = readdirSync(join(FIXTURES, release)).filter((name) => name.endsWith('.json'));

  it.each(documents)('finds all that %s promised', (name) => {
    const released = JSON.parse(readFileSync(join(FIXTURES, release, name), 'utf8'));
    expect(breaksBetween(released, today[name])).toEqual([]);
  });
});
