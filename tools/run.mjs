/** Runs one of the workspace's TypeScript programs: `node tools/run.mjs FILE [ARGUMENTS]`. */
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { bundle } from './bundler.mjs';

const [entry] = process.argv.splice(2, 1);
const outfile = resolve('.cache', `${entry.replaceAll('/', '-')}.cjs`);
// The API documents name schemas after classes. The product does without: it slows each closure.
await bundle(entry, outfile, { keepNames: true });
process.setSourceMapsEnabled(true);
await import(pathToFileURL(outfile).href);
