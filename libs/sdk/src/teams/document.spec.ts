import { checkPipeline } from '@countersign/checks';
import { Agent, Review, Task, Team } from '.';

describe("a team's document", () => {
  it('is the one that a file would give, with workers in place of functions', () => {
    const lookUp = { name: 'look-up', requiresApproval: true, run: () => 1 };
    const writer = new Agent({ name: 'writer', role: 'Writer', tools: ['publish', lookUp] });
    const counter = new Agent({ name: 'counter', run: () => 1, guardrails: [() => true] });
    const draft = new Task({ name: 'draft', agent: writer, humanInput: true });
    const count = new Task({
      agent: counter,
      context: [draft],
      guardrails: [{ check: 'output > 0' }],
      loop: { to: draft, while: 'false', max: 1 },
    });
    const hooks = { beforeReview: () => Review.skip() };
    const document = new Team({ name: 'blog', tasks: [draft, count], hooks }).toJSON();

    expect(document).toEqual({
      name: 'blog',
      hooks: { beforeReview: { worker: 'blog/beforeReview' } },
      agents: {
        writer: {
          role: 'Writer',
          tools: ['publish'],
          functions: [
            { name: 'look-up', requiresApproval: true, worker: 'blog/agents/writer/tools/look-up' },
          ],
        },
      },
      tasks: [
        { name: 'draft', agent: 'writer', humanInput: true },
        {
          name: 'task-2',
          worker: 'blog/tasks/task-2',
          context: ['draft'],
          guardrails: [{ worker: 'blog/tasks/task-2/guardrails/0' }, { check: 'output > 0' }],
          loop: { to: 'draft', while: 'false', max: 1 },
        },
      ],
    });
    expect(checkPipeline(document)).toEqual([]);
  });

  it('holds no token', () => {
    const team = new Team({ name: 't', tasks: [], token: 'secret-1', reviewerToken: 'secret-2' });
    expect(JSON.stringify(team)).toBe('{"name":"t","tasks":[]}');
  });

  it('keeps a misspelt field, so that it is refused and not ignored', () => {
    const team = new Team({ name: 't', tasks: [new Task({ run: () => 1, humanInptu: true })] });
    expect(checkPipeline(team.toJSON())).toEqual([
      { path: ['tasks', 0, 'humanInptu'], message: expect.stringContaining('"humanInput"') },
    ]);
  });

  it('keeps the workers of long names apart and within the limit', () => {
    const tasks = ['a', 'b'].map((end) => new Task({ name: '名'.repeat(127) + end, run: () => 1 }));
    const document = new Team({ name: 'x'.repeat(200), tasks }).toJSON();
    expect(checkPipeline(document)).toEqual([]);
    expect(document.tasks[0].worker).not.toBe(document.tasks[1].worker);
  });

  const task = new Task({ name: 'a', run: () => 1 });
  const twin = () => new Task({ agent: new Agent({ name: 'twin' }) });
  it.each([
    ['a task twice', { tasks: [task, task] }, /in the team twice/],
    ['a plain object as a task', { tasks: [{ name: 'a' }] }, /new Task/],
    ['a task from outside', { tasks: [new Task({ context: [task] })] }, /^a is referred to/],
    ['two agents of one name', { tasks: [twin(), twin()] }, /Two agents are named twin/],
    ['a misspelt hook', { tasks: [], hooks: { beforeReveiw() {} } }, /beforeReveiw is none of/],
    ['a function beside a worker', { tasks: [new Task({ run() {}, worker: 'w' })] }, /only one/],
    [
      'instructions that a function would ignore',
      { tasks: [new Task({ agent: new Agent({ name: 'f', run() {}, instructions: 'Be kind' }) })] },
      /instructions would be ignored/,
    ],
  ])('cannot be made of %s', (_, options, message) => {
    expect(() => new Team({ name: 't', ...options })).toThrow(message);
  });
});
