import { readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { CLI, Program, uniqueId, useStack } from '@countersign/testing';

const stack = useStack({ services: ['review-gate'] });

/** `countersign review` on a real pseudo-terminal, which util-linux's `script` provides. */
async function reviewing(contents, env = {}) {
  const namespace = uniqueId('ns');
  for (const [index, content] of contents.entries()) {
    await stack
      .as('requester')
      .post('/v1/reviews', { namespace, id: `r${index}`, name: 'reply', content });
  }
  const command = `exec "${process.execPath}" "${CLI}" review --namespace ${namespace}`;
  const terminal = new Program(
    'script',
    ['--quiet', '--return', '--command', command, '/dev/null'],
    {
      env: { ...stack.envOf('reviewer'), ...env },
    },
  );
  await terminal.printed(/\[q\] quit/);
  return {
    terminal,
    type: (keys) => terminal.child.stdin.write(keys),
    get: async (id) => (await stack.as('auditor').get(`/v1/reviews/${namespace}/${id}`)).body,
  };
}

it('does not let a line typed ahead decide the next review, and ends at Ctrl-C', async () => {
  const { terminal, type, get } = await reviewing(['first', 'second']);
  type('a\ra\r');
  await terminal.printed(/second.*\[q\] quit/s);
  type('\x03');

  expect((await terminal.exited).code).toBe(0);
  expect([(await get('r0')).status, (await get('r1')).status]).toEqual(['approved', 'pending']);
});

it('hands the terminal to the editor, and takes it back', async () => {
  const VISUAL = `sh -c 'echo Editing; read -r line; echo "$line" >"$0"'`;
  const { terminal, type, get } = await reviewing(['draft'], { VISUAL });
  type('e\r');
  await terminal.printed(/Editing/);
  type('typed in the editor\r');
  await terminal.printed(/Approve with this edit/);
  type('y\r');

  expect((await terminal.exited).code).toBe(0);
  expect((await get('r0')).decision.content).toBe('typed in the editor');
});

it('outlives a Ctrl-C that ends the editor, and says where the edit is', async () => {
  const VISUAL = `sh -c 'echo half done >"$0"; echo Editing; read -r line'`;
  const { terminal, type, get } = await reviewing(['draft'], { VISUAL });
  type('e\r');
  await terminal.printed(/Editing/);
  type('\x03');
  await terminal.printed(/nothing was sent.*\[q\] quit/s);
  type('q\r');

  const [, path] = /It is in (\S+)/.exec((await terminal.exited).stdout);
  expect(readFileSync(path, 'utf8')).toBe('half done\n');
  expect((await get('r0')).status).toBe('pending');
  rmSync(dirname(path), { recursive: true });
});
