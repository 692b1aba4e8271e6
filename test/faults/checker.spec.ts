import { check, DEMANDS, PROMPT_MS, type Demand } from './checker';

const at = (ms) => new Date(ms).toISOString();
const call = (verb, id, more = {}) => ({
  verb,
  id,
  as: 'requester',
  began: 0,
  ended: 1,
  status: 200,
  ...more,
});
const event = (type, id, more = {}) => ({ type, data: { id, ...more } });
const vote = (id, action, digest) => ({ by: { id }, action, digest, at: at(10) });
const shown = (id, status, released?) => ({ id, status, receipt: `receipt of ${id}`, released });
const report = (entries, root = 'r') => `The whole log of ${entries} entries.\n  Root  ${root}`;

/**
 * A sound history. Ann edits the draft of a run while Bo's rejection is refused, and a tool then
 * publishes the edit. A second review expires. Each part has a name, for a case to break it by.
 */
function sound() {
  const closed = (id, status, votes, more) =>
    event('decided', id, { ...shown(id, status), votes, ...more });
  const [draft, publish] = [
    { task: 'draft', job: 'job-1' },
    { task: 'publish', job: 'job-2' },
  ];
  const parts: Record<string, any> = {
    request: call('open', 'late', { digest: 'text', status: 201 }),
    edit: call('decide', 'draft', { as: 'ann', action: 'edit', digest: 'edited' }),
    rejection: call('decide', 'draft', { as: 'bo', action: 'reject', status: 409 }),
    wait: call('read', 'draft', { saw: shown('draft', 'approved', 'edited') }),
    probe: call('open', 'probe', { status: 503, outage: 'kill broker' }),
    drafting: { run: 'run', ...draft, askedAt: 0, at: 1 },
    publishing: { run: 'run', ...publish, at: 20, input: 'edited' },
    opening: event('opened', 'draft', { quorum: 1, digest: 'drafted' }),
    approval: closed('draft', 'approved', [vote('ann', 'edit', 'edited')], {
      run: { id: 'run' },
      decision: { digest: 'edited', at: at(10) },
    }),
    expiry: closed('late', 'expired', [], { decision: {}, at: at(50) }),
  };
  const outcomes = () => [shown('draft', 'approved'), shown('late', 'expired')];
  const history: any = {
    calls: [
      ...['request', 'edit', 'rejection', 'wait', 'probe'].map((name) => parts[name]),
      call('start', 'run'),
      call('result', 'job-1', { ended: 5 }),
    ],
    executions: [parts.drafting, parts.publishing],
    deliveries: outcomes(),
    notices: outcomes(),
  };
  const remains: any = {
    reviews: [
      parts.opening,
      parts.approval,
      event('opened', 'late', { quorum: 1, digest: 'text', deadline: at(50) }),
      parts.expiry,
    ],
    runs: [
      event('started', 'run'),
      ...[draft, publish].flatMap((work) => [
        event('job_claimed', 'run', work),
        event('job_finished', 'run', work),
        event('task_completed', 'run', { task: work.task }),
      ]),
      event('completed', 'run'),
    ],
    audit: outcomes().map((outcome) => event('recorded', outcome.id, outcome)),
    deadLetters: [],
    strayLines: [],
    verifications: [1, 2].map((n) => ({ replica: `audit-${n}`, code: 0, report: report(2) })),
    lists: [{ replica: 'gate', statuses: { draft: 'approved', late: 'expired' } }],
  };
  return { ...parts, ...history, ...remains };
}

const verdictOn = (change) => {
  const trial = sound();
  change(trial);
  return check(trial, trial);
};

/** For each demand: what the checker must say, and the damage that must make it say so. */
const BROKEN: Record<Demand, Record<string, (trial: any) => unknown>> = {
  'every acknowledged request exists': {
    'review gone is lost': (t) => t.calls.push(call('open', 'gone', { status: 201 })),
    'review queued is lost': (t) => t.calls.push(call('queue', 'queued')),
    'run gone is lost': (t) => t.calls.push(call('start', 'gone')),
    'review late holds other content than was sent': (t) => (t.request.digest = 'other'),
  },
  'every acknowledged decision is in the outcome': {
    "bo's reject of draft is lost": (t) => (t.rejection.status = 200),
    "ann's edit of draft is lost": (t) => t.calls.push({ ...t.edit, digest: 'second thoughts' }),
    'the cancellation of late is lost': (t) => t.calls.push(call('cancel', 'late')),
  },
  'every outcome was chosen by a client or a deadline': {
    'draft counts a vote of ann that was refused or never sent': (t) => (t.edit.status = 409),
    'draft counts a vote after its deadline': (t) => (t.opening.data.deadline = at(9)),
    'draft is approved, which nobody chose': (t) => (t.opening.data.quorum = 2),
    'late is expired, which nobody chose': (t) => (t.expiry.data.at = at(49)),
    'late is rejected, which nobody chose': (t) => (t.expiry.data.status = 'rejected'),
    'late is cancelled, which nobody chose': (t) => (t.expiry.data.status = 'cancelled'),
    'draft releases other content': (t) => (t.approval.data.decision.digest = 'drafted'),
  },
  'each review has one outcome': {
    'late has 2 outcomes': (t) => t.reviews.push(t.expiry),
    'late has 0 outcomes': (t) => t.reviews.pop(),
    'draft was opened 2 times': (t) => t.reviews.push(t.opening),
    'draft was opened 0 times': (t) => t.reviews.shift(),
  },
  'nobody was shown another outcome': {
    'draft was shown as rejected, which is not its outcome': (t) =>
      t.notices.push(shown('draft', 'rejected')),
    'draft was shown as approved, which is not its outcome': (t) => (t.wait.saw.receipt = 'other'),
    'late was shown as approved, which is not its outcome': (t) =>
      t.deliveries.push(shown('late', 'approved')),
    'draft handed out content that was not released': (t) => (t.wait.saw.released = 'drafted'),
  },
  'each review has one audit entry': {
    'late has 0 audit entries': (t) => t.audit.pop(),
    'draft has 2 audit entries': (t) => t.audit.push(t.audit[0]),
    'the audit entry of draft is not its outcome': (t) => (t.audit[0].data.receipt = 'other'),
  },
  'each review has at least one delivery': {
    'late was never delivered': (t) => t.deliveries.pop(),
  },
  'the audit log verifies': {
    'audit-1 does not prove the log': (t) => (t.verifications[0].code = 1),
    'audit-2 does not prove the log': (t) => (t.verifications[1].report = report(1)),
    'the audit replicas sign 2 roots': (t) => (t.verifications[1].report = report(2, 'fork')),
  },
  'every list agrees with the streams': {
    'gate lists late as pending': (t) => (t.lists[0].statuses.late = 'pending'),
    'gate lists late as absent': (t) => delete t.lists[0].statuses.late,
    'gate lists ghost as pending': (t) => (t.lists[0].statuses.ghost = 'pending'),
  },
  'no task saw unreleased output': {
    'task publish of run saw output that was not released': (t) => (t.publishing.input = 'drafted'),
    'task publish of run saw output': (t) => (t.publishing.at = 9),
    'task publish of other saw output': (t) => (t.publishing.run = 'other'),
  },
  'no finished task ran again': {
    'task draft of run has job_offered after its end': (t) =>
      t.runs.push(event('job_offered', 'run', { task: 'draft', job: 'job-3' })),
    'job job-1 has job_claimed after its end': (t) => t.runs.splice(3, 0, t.runs[1]),
    'job job-2 ran without a claim': (t) => t.executions.push(t.publishing),
    'job job-1 was handed out after its result was acknowledged': (t) => (t.drafting.askedAt = 6),
  },
  'every run ended as its reviewers decided': {
    'run run has 0 endings': (t) => t.runs.pop(),
    'run run has 2 endings': (t) => t.runs.push(event('failed', 'run')),
    'run run failed with 1 approvals': (t) => (t.runs.at(-1).type = 'failed'),
    'run run completed with 0 approvals': (t) => (t.approval.data.status = 'rejected'),
  },
  'no message was garbled or given up': {
    'a service printed reader closed': (t) => t.strayLines.push('reader closed'),
    'audit gave up a subject': (t) =>
      t.deadLetters.push({ data: { consumer: 'audit', subject: 'a subject' } }),
  },
  'callers got a true answer or a prompt 503': {
    'open probe got 201 under "kill broker"': (t) => (t.probe.status = 201),
    'open probe waited too long under "kill broker"': (t) => (t.probe.ended = PROMPT_MS + 1),
    'read draft hung': (t) => (t.wait.status = 'hung'),
    'read draft got 500': (t) => (t.wait.status = 500),
    'open late got 409 id_taken': (t) =>
      t.calls.push({ ...t.request, status: 409, code: 'id_taken' }),
    'read late denied what had been acknowledged': (t) =>
      t.calls.push(call('read', 'late', { began: 2, status: 404 })),
  },
};

const HARMLESS = {
  'nothing amiss': () => undefined,
  'a decision that took effect though its reply was lost': (t) => (t.edit.status = 'lost'),
  'a request that failed and left nothing': (t) => t.calls.push(call('open', 'x', { status: 503 })),
  'a second delivery': (t) => t.deliveries.push(t.deliveries[0]),
  'a queued request that is not open yet': (t) =>
    t.calls.push(
      call('queue', 'late', { digest: 'text' }),
      call('read', 'late', { began: 2, status: 404 }),
    ) && (t.request.ended = 3),
  'an interrupted job that is claimed and run again': (t) => {
    t.runs.splice(4, 0, t.runs[4]);
    t.executions.push(t.publishing);
  },
};

describe('the checker', () => {
  it.each(Object.entries(HARMLESS))('passes a history with %s', (_, change) => {
    expect(verdictOn(change)).toEqual({});
  });

  describe.each(Object.keys(DEMANDS))('demands that %s', (demand) => {
    it.each(Object.entries(BROKEN[demand]))('and finds that %s', (finding, damage) => {
      expect(verdictOn(damage)[demand]).toContainEqual(expect.stringContaining(finding));
    });
  });
});
