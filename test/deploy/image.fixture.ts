import { cpSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import dockerignore from '@balena/dockerignore';
import { ROOT } from '@countersign/testing';
import { newFolder, run } from './programs.fixture';

/** A stage's file system is a folder, and the host's Node stands in for its base image. */
const newStage = () => ({ root: newFolder(), workdir: '/', env: {}, user: 'root', entrypoint: [] });

/** Stands in for `docker build`: it carries out each instruction, and gives the last stage. */
export async function replayDockerfile() {
  const context = await buildContext();
  const builder = { ...builderEnv(), ...(await compiledSqlite()) };
  const stages = new Map();
  let stage;

  const instructions = {
    FROM(text) {
      stages.set(text.split(' AS ')[1], (stage = newStage()));
      mkdirSync(join(stage.root, 'usr/local/bin'), { recursive: true });
    },
    WORKDIR: (path) => mkdirSync(join(stage.root, (stage.workdir = path))),
    async COPY(text) {
      const [, from, paths] = /^(?:--from=(\w+) )?(.*)/.exec(text);
      const sources = paths.split(' ');
      const target = sources.pop();
      for (const source of sources) {
        const name = target.endsWith('/') ? basename(source) : '';
        const origin = join(from ? stages.get(from).root : context, source);
        // Hard links, as node_modules has tens of thousands of files.
        await run('cp', ['-alT', origin, join(stage.root, stage.workdir, target, name)]);
      }
    },
    RUN(text) {
      const { uid, gid } = userInfo();
      const script = text
        .replaceAll(' /', ` ${stage.root}/`)
        .replace(/-o \d+ -g \d+/, `-o ${uid} -g ${gid}`);
      const env = { ...builder, ...stage.env };
      return run('sh', ['-c', script], env, join(stage.root, stage.workdir));
    },
    ENV: (text) => Object.assign(stage.env, Object.fromEntries([text.split('=')])),
    USER: (user) => (stage.user = user),
    ENTRYPOINT: (text) => (stage.entrypoint = JSON.parse(text)),
  };

  const dockerfile = readFileSync(join(ROOT, 'deploy/Dockerfile'), 'utf8').replace(/\\\n/g, '');
  for (const [, name, text] of dockerfile.matchAll(/^([A-Z]+) (.*)/gm)) {
    if (!['LABEL', 'EXPOSE', 'CMD'].includes(name)) await instructions[name](text);
  }
  return stage;
}

/** What .dockerignore lets in, of a fresh checkout. */
async function buildContext() {
  const rules = dockerignore().add(readFileSync(join(ROOT, '.dockerignore'), 'utf8'));
  const listed = await run('git', ['ls-files', '--cached', '--others', '--exclude-standard']);
  const context = newFolder();
  for (const file of rules.filter(listed.trim().split('\n')).filter(existsSync)) {
    cpSync(file, join(context, file));
  }
  return context;
}

/** npm needs its registry and its cache, but nothing of this clone may help the build. */
function builderEnv() {
  const isOurs = (value) => value.startsWith(ROOT);
  const inherited = Object.entries(process.env).filter(([, value]) => !isOurs(value));
  return {
    ...Object.fromEntries(inherited),
    PATH: process.env.PATH.split(delimiter)
      .filter((path) => !isOurs(path))
      .join(delimiter),
    NODE_ENV: undefined,
    npm_config_prefer_offline: 'true',
  };
}

/** Offers the clone's SQLite as the prebuilt binary, which saves two minutes of compiling. */
async function compiledSqlite() {
  const from = join(ROOT, 'node_modules/better-sqlite3');
  const { version } = JSON.parse(readFileSync(join(from, 'package.json'), 'utf8'));
  const target = `node-v${process.versions.modules}-${process.platform}-${process.arch}`;
  const folder = newFolder();
  const archive = join(folder, `better-sqlite3-v${version}-${target}.tar.gz`);
  await run('tar', ['-czf', archive, '-C', from, 'build/Release/better_sqlite3.node']);
  return { npm_config_better_sqlite3_local_prebuilds: folder };
}
