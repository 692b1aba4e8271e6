import { bundle } from './bundler.mjs';

await bundle('libs/cli/src/main.ts', 'dist/countersign.js');
