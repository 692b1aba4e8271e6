import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GENERATED_DIR, generateDocuments } from './documents';

void generateDocuments().then((documents) => {
  mkdirSync(GENERATED_DIR, { recursive: true });
  for (const [name, text] of Object.entries(documents))
    writeFileSync(join(GENERATED_DIR, name), text);
});
