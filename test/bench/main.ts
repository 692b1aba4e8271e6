/** `npm run bench -- [NAME…] [--quick] [--json]`. Without a name it measures the round trip. */
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';

const SUFFIX = '.bench.ts';

async function main() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { quick: { type: 'boolean' }, json: { type: 'boolean' } },
  });
  const known = readdirSync('test/bench')
    .filter((file) => file.endsWith(SUFFIX))
    .map((file) => file.slice(0, -SUFFIX.length));
  const names =
    positionals.length === 0 ? ['round-trip'] : positionals[0] === 'all' ? known : positionals;
  const unknown = names.find((name) => !known.includes(name));
  if (unknown)
    throw new Error(`No benchmark is called ${unknown}. Known: all, ${known.join(', ')}.`);

  const memory = Math.round(totalmem() / 2 ** 30);
  console.log(
    `${availableParallelism()} cores of ${cpus()[0].model}, ${memory} GiB, Node ${process.version}`,
  );
  const figures = {};
  for (const name of names) {
    console.log(`\n${name}`);
    const { run } = await import(`./${name}.bench.ts`);
    Object.assign(figures, await run({ quick: values.quick ?? false }));
  }
  if (values.json) console.log(JSON.stringify(figures));
}

main().then(
  () => process.exit(0),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
