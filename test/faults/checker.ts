/** Pure functions that hold the clients' history against what the system kept. */
import type { Call, History, Remains, Sighting, StoredEvent } from './history';

/** Two time-outs of the broker's, 4 s each, and room for a loaded machine. */
export const PROMPT_MS = 15_000;

const RELEASING = ['approved', 'answered'];
const ENDINGS = ['completed', 'failed', 'stopped', 'cancelled'];

type Index<T> = (key: string) => T[];

function indexed<T>(items: T[], keyOf: (item: T) => string | undefined): Index<T> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return (key) => groups.get(key) ?? [];
}

const ofType = (events: StoredEvent[], ...types: string[]) =>
  events.filter(({ type }) => types.includes(type)).map(({ data }) => data);
const byId = ({ id }: { id?: string }) => id;
const isAcknowledged = ({ status }: Call) => status === 200 || status === 201;
const isRefused = ({ status }: Call) => typeof status === 'number' && status >= 400 && status < 500;

function factsOf(history: History, remains: Remains) {
  const opened = ofType(remains.reviews, 'opened');
  const decided = ofType(remains.reviews, 'decided');
  const started = ofType(remains.runs, 'started');
  const releases = decided.filter(({ status }) => RELEASING.includes(status));
  return {
    ...history,
    ...remains,
    opened,
    decided,
    started,
    openingsOf: indexed(opened, byId),
    outcomesOf: indexed(decided, byId),
    releasesIn: indexed(releases, ({ run }) => run?.id),
    eventsOfRun: indexed(remains.runs, ({ data }) => data.id),
    callsAbout: indexed(history.calls, byId),
  };
}

type Facts = ReturnType<typeof factsOf>;

function* requestsExist({ calls, openingsOf, eventsOfRun }: Facts) {
  for (const { verb, id, digest } of calls.filter(isAcknowledged)) {
    if (verb === 'start' && eventsOfRun(id).length === 0) yield `run ${id} is lost`;
    if (verb !== 'open' && verb !== 'queue') continue;
    const [opening] = openingsOf(id);
    if (!opening) yield `review ${id} is lost`;
    else if (opening.digest !== digest) yield `review ${id} holds other content than was sent`;
  }
}

const isVoteOf = (call: Call, vote: any) =>
  call.as === vote.by.id &&
  call.action === vote.action &&
  (call.digest ?? vote.digest) === vote.digest;

function* decisionsStand({ calls, outcomesOf }: Facts) {
  for (const call of calls.filter(isAcknowledged)) {
    const [outcome] = outcomesOf(call.id);
    if (call.verb === 'decide' && !outcome?.votes.some((vote) => isVoteOf(call, vote))) {
      yield `${call.as}'s ${call.action} of ${call.id} is lost`;
    }
    if (call.verb === 'cancel' && outcome?.status !== 'cancelled') {
      yield `the cancellation of ${call.id} is lost`;
    }
  }
}

function* outcomesWereChosen({ decided, openingsOf, callsAbout }: Facts) {
  for (const { id, status, votes, decision, at } of decided) {
    const [{ quorum, deadline, digest } = {} as any] = openingsOf(id);
    // A call that failed may have taken effect. One that was refused may not.
    const possible = callsAbout(id).filter((call) => !isRefused(call));
    for (const vote of votes) {
      if (!possible.some((call) => isVoteOf(call, vote))) {
        yield `${id} counts a vote of ${vote.by.id} that was refused or never sent`;
      }
      if (vote.at > deadline) yield `${id} counts a vote after its deadline`;
    }
    const voters = (...actions: string[]) =>
      votes.filter((vote) => actions.includes(vote.action)).map((vote) => vote.by.id);
    const isChosen = {
      approved: new Set(voters('approve', 'edit')).size >= quorum && voters('reject').length === 0,
      rejected: voters('reject').length > 0,
      cancelled: possible.some(({ verb }) => verb === 'cancel'),
      expired: at >= deadline,
    };
    if (!isChosen[status]) yield `${id} is ${status}, which nobody chose`;
    const chosen = votes.find(({ action }) => action === 'edit')?.digest ?? digest;
    if (status === 'approved' && decision.digest !== chosen) yield `${id} releases other content`;
  }
}

function* oneOutcomeEach({ opened, decided, openingsOf, outcomesOf }: Facts) {
  for (const id of new Set([...opened, ...decided].map(byId))) {
    const [openings, outcomes] = [openingsOf(id).length, outcomesOf(id).length];
    if (openings !== 1) yield `${id} was opened ${openings} times`;
    if (outcomes !== 1) yield `${id} has ${outcomes} outcomes`;
  }
}

function* everybodySawTheOutcome({ calls, deliveries, notices, outcomesOf }: Facts) {
  const sightings: Sighting[] = [
    ...calls.flatMap(({ saw }) => saw ?? []),
    ...deliveries,
    ...notices,
  ];
  for (const { id, status, receipt, released } of sightings) {
    const [outcome] = outcomesOf(id);
    if (status !== 'pending' && (status !== outcome?.status || receipt !== outcome.receipt)) {
      yield `${id} was shown as ${status}, which is not its outcome`;
    }
    if (released && !(RELEASING.includes(status) && released === outcome?.decision.digest)) {
      yield `${id} handed out content that was not released`;
    }
  }
}

function* oneEntryEach({ decided, audit, outcomesOf }: Facts) {
  const entries = ofType(audit, 'recorded');
  const entriesOf = indexed(entries, byId);
  for (const { id } of decided) {
    if (entriesOf(id).length !== 1) yield `${id} has ${entriesOf(id).length} audit entries`;
  }
  for (const { id, receipt } of entries) {
    if (outcomesOf(id)[0]?.receipt !== receipt) yield `the audit entry of ${id} is not its outcome`;
  }
}

function* oneDeliveryAtLeast({ decided, deliveries }: Facts) {
  const delivered = new Set(deliveries.map(byId));
  for (const { id } of decided) if (!delivered.has(id)) yield `${id} was never delivered`;
}

function* logVerifies({ verifications, audit }: Facts) {
  for (const { replica, code, report } of verifications) {
    if (code !== 0 || !report.includes(`The whole log of ${audit.length} entries`)) {
      yield `${replica} does not prove the log of ${audit.length} entries: ${report}`;
    }
  }
  const roots = new Set(verifications.map(({ report }) => /Root +(\S+)/.exec(report)?.[1]));
  if (roots.size !== 1) yield `the audit replicas sign ${roots.size} roots`;
}

function* listsAgree({ lists, opened, openingsOf, outcomesOf }: Facts) {
  for (const { replica, statuses } of lists) {
    for (const id of new Set([...opened.map(byId), ...Object.keys(statuses)])) {
      const listed = statuses[id] ?? 'absent';
      const kept = outcomesOf(id)[0]?.status ?? (openingsOf(id).length > 0 ? 'pending' : 'absent');
      if (listed !== kept) yield `${replica} lists ${id} as ${listed}`;
    }
  }
}

function* onlyReleasedOutputIsRead({ executions, releasesIn }: Facts) {
  for (const { run, task, input, at } of executions) {
    const isReleased = ({ decision }) => decision.digest === input && Date.parse(decision.at) <= at;
    if (input !== undefined && !releasesIn(run).some(isReleased)) {
      yield `task ${task} of ${run} saw output that was not released`;
    }
  }
}

/**
 * A job whose holder falls silent is handed out again, so it may run twice under one idempotency
 * key. It may not be handed out once it is finished, nor run more often than it was handed out.
 */
function* finishedWorkRests({ runs, executions, callsAbout }: Facts) {
  const finished = new Set<string>();
  for (const { type, data } of runs) {
    const [task, job] = [`task ${data.task} of ${data.id}`, `job ${data.job}`];
    const again = [task, job].find((each) => finished.has(each));
    if (again) yield `${again} has ${type} after its end`;
    if (type === 'task_completed') finished.add(task);
    if (type === 'job_finished') finished.add(job);
  }
  const claimsOf = indexed(ofType(runs, 'job_claimed'), ({ job }) => job);
  const executionsOf = indexed(executions, ({ job }) => job);
  for (const { job, askedAt } of executions) {
    if (executionsOf(job).length > claimsOf(job).length) yield `job ${job} ran without a claim`;
    if (callsAbout(job).some((result) => isAcknowledged(result) && result.ended < askedAt)) {
      yield `job ${job} was handed out after its result was acknowledged`;
    }
  }
}

function* runsEnd({ started, eventsOfRun, releasesIn }: Facts) {
  for (const { id } of started) {
    const endings = eventsOfRun(id).filter(({ type }) => ENDINGS.includes(type));
    if (endings.length !== 1) yield `run ${id} has ${endings.length} endings`;
    else if (releasesIn(id).length > 0 !== (endings[0].type === 'completed')) {
      yield `run ${id} ${endings[0].type} with ${releasesIn(id).length} approvals`;
    }
  }
}

function* nothingIsGivenUp({ deadLetters, strayLines }: Facts) {
  // The broker's client prints what it cannot parse, content and all.
  for (const line of strayLines) yield `a service printed ${line.slice(0, 80)}`;
  for (const { data } of deadLetters)
    yield `${data.consumer} gave up ${data.subject}: ${data.cause}`;
}

function* answersAreHonest({ calls, callsAbout }: Facts) {
  for (const { verb, id, status, code, began, ended, outage } of calls) {
    const call = `${verb} ${id ?? ''}`.trim();
    if (outage && status !== 503) yield `${call} got ${status} under "${outage}"`;
    else if (outage && ended - began > PROMPT_MS) yield `${call} waited too long under "${outage}"`;
    else if (status === 'hung') yield `${call} hung`;
    else if (status === 404) {
      // A queued request is acknowledged before its review exists.
      const shows = (other: Call) => other.verb !== 'queue' && isAcknowledged(other);
      const isKnown = callsAbout(id).some((other) => shows(other) && other.ended < began);
      if (isKnown) yield `${call} denied what had been acknowledged`;
    } else if (code === 'id_taken' || ![200, 201, 409, 503, 'lost'].includes(status)) {
      yield `${call} got ${status} ${code}`;
    }
  }
}

export const DEMANDS = {
  'every acknowledged request exists': requestsExist,
  'every acknowledged decision is in the outcome': decisionsStand,
  'every outcome was chosen by a client or a deadline': outcomesWereChosen,
  'each review has one outcome': oneOutcomeEach,
  'nobody was shown another outcome': everybodySawTheOutcome,
  'each review has one audit entry': oneEntryEach,
  'each review has at least one delivery': oneDeliveryAtLeast,
  'the audit log verifies': logVerifies,
  'every list agrees with the streams': listsAgree,
  'no task saw unreleased output': onlyReleasedOutputIsRead,
  'no finished task ran again': finishedWorkRests,
  'every run ended as its reviewers decided': runsEnd,
  'no message was garbled or given up': nothingIsGivenUp,
  'callers got a true answer or a prompt 503': answersAreHonest,
};

export type Demand = keyof typeof DEMANDS;

/** The demands that were broken, each with its cases. Empty when all is well. */
export function check(history: History, remains: Remains): Partial<Record<Demand, string[]>> {
  const facts = factsOf(history, remains);
  return Object.fromEntries(
    Object.entries(DEMANDS)
      .map(([demand, breaches]) => [demand, [...new Set<string>(breaches(facts))]] as const)
      .filter(([, cases]) => cases.length > 0),
  );
}
