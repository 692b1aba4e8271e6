/** Makes a fresh clone ready to run: installs what is missing, then builds. It needs only Node. */
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Countersign needs Node 20.19 or later; this is ${process.version}.`);
  process.exit(2);
}

function npm(command, stdio) {
  const { status, stdout, stderr } = spawnSync(`npm ${command}`, { shell: true, stdio });
  if (status === 0) return;
  console.error(`${stdout ?? ''}${stderr ?? ''}\n\`npm ${command}\` failed; the cause is above.`);
  process.exit(2);
}

/** npm writes its record of node_modules last, so an install that was cut short has none. */
function isInstalled() {
  const record = 'node_modules/.package-lock.json';
  if (!existsSync(record)) return false;
  const packagesIn = (file) => JSON.parse(readFileSync(file, 'utf8')).packages;
  const installed = packagesIn(record);
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) => !path || optional || installed[path]?.version === version,
  );
}

if (!isInstalled()) {
  console.log('Installing. Where SQLite has to be compiled, this takes about two minutes.');
  npm('ci --include=dev --no-audit --no-fund', 'inherit');
}
console.log('Building.');
npm('run build', 'pipe');
