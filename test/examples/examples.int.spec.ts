/** Runs the examples as their README says to. They import the built SDK. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { eventually, Program, uniqueId, useStack } from '@countersign/testing';
import { parse } from 'yaml';

const prompts = [];

/** Speaks OpenAI's chat API, and refuses a call without the key or for another model. */
const model = createServer(async (request, response) => {
  const body = await json(request);
  const isKnown = request.headers.authorization === 'Bearer the-key' && body.model === 'the-model';
  if (!isKnown || request.url !== '/v1/chat/completions') return response.writeHead(401).end();
  const message = { role: 'assistant', content: `Order A-1042, draft ${prompts.push(body)}.` };
  const reply = { choices: [{ index: 0, message, finish_reason: 'stop' }] };
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
});

const stack = useStack(async () => {
  await once(model.listen(0, '127.0.0.1'), 'listening');
  const { models } = parse(readFileSync('examples/with-a-model/settings.yaml', 'utf8'));
  const MODEL_URL = `http://127.0.0.1:${model.address().port}/v1`;
  return {
    services: ['review-gate', 'orchestrator'],
    settings: { models },
    env: { MODEL_URL, MODEL_NAME: 'the-model', MODEL_KEY: 'the-key' },
  };
});

const programs = [];
function node(file, input?) {
  const env = {
    ...stack.envOf('requester'),
    COUNTERSIGN_REVIEWER_TOKEN: stack.envOf('reviewer').COUNTERSIGN_TOKEN,
  };
  programs.push(new Program(process.execPath, [`examples/${file}`], { env, input }));
  return programs.at(-1);
}

beforeAll(() => ['refund-reply/worker.mjs', 'pipelines/workers.mjs'].forEach((file) => node(file)));
afterAll(async () => {
  await Promise.all(programs.map((program) => program.stop()));
  model.close();
});

function run(file, ...flags) {
  const id = uniqueId();
  const reviewer = stack.as('reviewer');
  const { exited } = stack.cli('requester', ['run', `examples/${file}`, '--id', id, ...flags]);
  const open = (count = 1) =>
    eventually(async () => {
      const { items } = (await reviewer.get(`/v1/reviews?run=${id}&status=pending`)).body;
      return items.length === count && items;
    });
  /** Gives what the reviewer saw. */
  const decide = async (decision, summary?) => {
    const path = `/v1/reviews/default/${(summary ?? (await open())[0]).id}`;
    const { body: review } = await reviewer.get(path);
    expect((await reviewer.post(`${path}/decision`, decision)).status).toBe(200);
    return review;
  };
  return { exited, open, decide };
}

describe('the example pipelines', () => {
  it('redraft a refund reply from each reason, and send what was approved', async () => {
    const { decide, exited } = run('refund-reply/pipeline.yaml', '--var', 'order=B-7');
    const first = await decide({ action: 'reject', reason: 'Apologise, and say 3 days' });
    await decide({ action: 'reject', reason: 'shorter, more formal, add a 10% voucher' });
    await decide({ action: 'reject', reason: 'Keep the lamp: it is worth $1.' });
    const last = await decide({ action: 'approve' });

    expect(first.content).toContain('order B-7. It should reach you within 5 days.');
    expect(last.content.split('\n\n')).toEqual([
      'Dear customer,',
      'We are sorry that your order let you down.',
      'We have refunded €48.00 for order B-7. It should reach you within 3 days.',
      'Your next order is 10% off.',
      'Keep the lamp: it is worth $1.',
      'Yours faithfully,\nCustomer care',
    ]);
    expect(await exited).toMatchObject({ code: 0, stdout: `${last.content}\n` });
  });

  const POST = 'New this week: saved searches, for every account.';

  it.each([
    ['yes', 'published'],
    ['no', 'discarded'],
  ])('take the answer %s to mean %s', async (content, folder) => {
    const { decide, exited } = run('pipelines/publish-or-discard.yaml');
    expect(JSON.stringify(await decide({ action: 'answer', content }))).toContain(POST);
    expect(await exited).toMatchObject({ code: 0, stdout: `${folder}: ${POST}\n` });
  });

  it('discard the draft when nobody is there', async () => {
    const { exited } = run('pipelines/publish-or-discard.yaml', '--unattended');
    expect(await exited).toMatchObject({ code: 0, stdout: `discarded: ${POST}\n` });
  });

  it('ask nobody about a proposal over the budget', async () => {
    const { decide, exited } = run('pipelines/budget-proposal.yaml', '--var', 'budget=3700');
    expect(await decide({ action: 'approve' })).toMatchObject({
      content: { total: 3600 },
      run: { attempt: 3 },
    });
    expect(await exited).toMatchObject({ code: 0, stdout: 'Room: 2200\nLunch: 1400\n' });
  });

  it('keep two reviews open at once, and join both branches', async () => {
    const { open, decide, exited } = run('pipelines/parallel-reviews.yaml');
    const reviews = await open(2);
    const at = (desk) => reviews.find(({ labels }) => labels.desk === desk);
    await decide({ action: 'edit', content: 'No terms.' }, at('legal'));
    await decide({ action: 'approve' }, at('marketing'));
    expect(await exited).toMatchObject({ code: 0, stdout: `${POST}\n\nNo terms.\n` });
  });

  it("hand a reviewer's reason to the model that the settings name", async () => {
    const { decide, exited } = run('with-a-model/pipeline.yaml');
    await decide({ action: 'reject', reason: 'Mention the shade.' });
    await decide({ action: 'approve' });
    expect(await exited).toMatchObject({ code: 0, stdout: 'Order A-1042, draft 2.\n' });
    expect(JSON.stringify(prompts[1].messages)).toContain('Mention the shade.');
    const settings = stack.cli('requester', ['validate', 'examples/with-a-model/settings.yaml']);
    expect((await settings.exited).code).toBe(0);
  });
});

describe('the example teams', () => {
  it('make the summary from the edited research, and end while input is still open', async () => {
    const program = node('teams/research-summary.mjs');
    await program.printed(/\| Late delivery: 41 tickets[^]*> $/);
    program.child.stdin.write('e\nWrong size: 17 tickets\nDamaged box: 6 tickets\n.\n');
    expect(await program.exited).toMatchObject({
      code: 0,
      stdout: 'March was led by "Wrong size: 17 tickets", ahead of 1 more.\n',
    });
  });

  it('send only the borderline listing to a person', async () => {
    const { code, stdout, stderr } = await node('teams/quality-score.mjs', 'a\n').exited;
    expect(code).toBe(0);
    expect(stderr.match(/task_output:\w+/g)).toEqual(['task_output:vase']);
    expect(stdout).toMatch(
      /^lamp, attempt 1: A lamp.*\nrug, attempt 2: A rug.*\nvase, attempt 1: A vase/,
    );
  });
});
