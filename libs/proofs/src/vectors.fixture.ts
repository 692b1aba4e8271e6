import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';

/** Published test vectors are not part of the repository. They are read from beside it. */
const folder = process.env.TEST_VECTORS ?? resolve(__dirname, '../../../../shared/vectors');

/** `describe`, reported as skipped on a machine without the vectors. */
export const describeVectors = existsSync(folder) ? describe : describe.skip;

export const readVector = (path: string) => readFileSync(resolve(folder, path), 'utf8');
