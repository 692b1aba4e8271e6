import fc from 'fast-check';

const sometimes = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 2 });
const rarely = <T>(value: fc.Arbitrary<T>) =>
  fc.oneof({ weight: 4, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: value });
const worker = (name: string) => rarely(fc.constant({ worker: name }));
const picks = fc.array(fc.nat(), { maxLength: 2 });

const sketch = fc.record({
  kind: fc.constantFrom('worker', 'worker', 'agent', 'ask'),
  humanInput: sometimes(fc.boolean()),
  maxAttempts: fc.integer({ min: 1, max: 3 }),
  context: sometimes(picks),
  dependsOn: picks,
  reference: rarely(fc.nat()),
  when: rarely(fc.boolean()),
  loops: rarely(fc.constantFrom('fail', 'continue')),
  fallback: fc.boolean(),
  guardrail: worker('guard'),
  beforeReview: worker('screen'),
});

function taskFrom(drawn, index: number) {
  const earlier = (numbers) =>
    index === 0 ? [] : [...new Set(numbers.map((n) => `t${n % index}`))];
  const [referred] = drawn.reference === undefined ? [] : earlier([drawn.reference]);
  const dependsOn = earlier(drawn.dependsOn);
  const shared = {
    name: `t${index}`,
    context: drawn.context && earlier(drawn.context),
    dependsOn,
    when: drawn.when === undefined ? undefined : `${drawn.when}`,
    loop: drawn.loops && {
      to: dependsOn[0] ?? `t${index}`,
      while: 'size(text) % 2 == 0',
      max: 2,
      onMax: drawn.loops,
    },
  };
  if (drawn.kind === 'ask') {
    return { ...shared, ask: { prompt: 'Which?', ...(drawn.fallback && { fallback: 'none' }) } };
  }
  return {
    ...shared,
    ...(drawn.kind === 'agent' ? { agent: 'writer', description: 'Write.' } : { worker: 'work' }),
    input: referred && `$tasks.${referred}.output`,
    humanInput: drawn.humanInput,
    maxAttempts: drawn.maxAttempts,
    guardrails: drawn.guardrail && [drawn.guardrail],
    beforeReview: drawn.humanInput === false ? undefined : drawn.beforeReview,
  };
}

/** Valid pipelines of every process and policy, with branches, loops, checks and hooks. */
export const randomPipeline = fc
  .record({
    process: fc.constantFrom('sequential', 'workflow', 'hierarchical'),
    reviewPolicy: fc.constantFrom('none', 'all', 'failed', 'first', 'last'),
    hooks: fc.record({ onTaskStart: worker('start'), onTaskComplete: worker('complete') }),
    tasks: fc.array(sketch, { minLength: 1, maxLength: 7 }),
  })
  .map(({ tasks, ...rest }) => {
    const manager = rest.process === 'hierarchical' ? 'writer' : undefined;
    const agents = { writer: { instructions: 'You write.' } };
    const pipeline = { name: 'random', ...rest, agents, manager, tasks: tasks.map(taskFrom) };
    return JSON.parse(JSON.stringify(pipeline));
  });
