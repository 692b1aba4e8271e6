/** Runs one of the workspace's TypeScript programs: `node tools/run.mjs FILE [ARGUMENTS]`. */
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { bundle } from './bundler.mjs';

const [entry] = process.argv.splice(2, 1);
const outfile = resolve('.cache', `${entry.replaceAll('/', '-')}.cjs`);
await bundle(entry, outfile);
process.setSourceMapsEnabled(true);
await import(pathToFileURL(outfile).href);
