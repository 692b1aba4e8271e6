import type { ChannelSettings, Review } from '@countersign/contracts';
import { Directory } from '@countersign/platform';
import { channelOf } from '../channels/channel';

export const PUBLIC_URL = 'https://reviews.example.com';
export const DIGEST = `sha256:${'a'.repeat(64)}`;
const at = '2026-01-31T09:00:00.000Z';

const reviewer = { roles: { default: ['reviewer' as const] } };
export const people = new Directory({
  principals: [
    { id: 'billing', email: 'billing@example.com', roles: { default: ['requester', 'reviewer'] } },
    { id: 'legal-1', email: 'legal-1@example.com', groups: ['legal'], ...reviewer },
    { id: 'legal-2', email: 'legal-2@example.com', groups: ['legal'], ...reviewer },
    // A reviewer through the roles of the group alone.
    { id: 'lead-1', email: 'lead-1@example.com', groups: ['leads'] },
    { id: 'no-mail', ...reviewer },
    {
      id: 'elsewhere',
      email: 'elsewhere@example.com',
      groups: ['legal'],
      roles: { other: ['reviewer'] },
    },
  ],
  oidc: {
    issuer: 'https://id.example.com',
    audience: 'countersign',
    roles: { leads: reviewer.roles },
  },
});

export const site = { publicUrl: PUBLIC_URL, people };

export function aChannel(settings: Partial<ChannelSettings> = {}): any {
  return channelOf({ name: 'ops', type: 'slack', ...settings });
}

export function aReview(fields: object = {}): Review {
  return {
    namespace: 'default',
    id: 'r1',
    kind: 'output',
    name: 'refund',
    label: 'task_output:refund',
    prompt: 'Is this safe to send?',
    content: 'We refund 40 EUR.',
    status: 'pending',
    labels: {},
    riskLevel: 'high',
    requestedBy: 'billing',
    reviewers: [],
    quorum: 1,
    approvals: 0,
    openedAt: at,
    digest: DIGEST,
    submittedDigest: DIGEST,
    requestDigest: DIGEST,
    allow: ['approve', 'reject', 'edit'],
    requirePerson: false,
    referral: { cause: 'default', detail: 'No rule decided it.' },
    votes: [],
    history: [],
    can: [],
    ...fields,
  };
}

export function aDecision(fields: object = {}) {
  const by = { type: 'reviewer', id: 'legal-1' };
  return { action: 'approve', by, at, final: false, edited: false, ...fields };
}

/** A notice about `review`, which it also carries. */
export function aLetter(event: string, review = aReview(), data: object = {}): any {
  const { namespace, id, name, labels, requestedBy, referral, decision = aDecision() } = review;
  const envelope = {
    id: 'e1',
    data: { namespace, id, name, labels, requestedBy, referral, decision, ...data },
  };
  return { event, envelope, review };
}

/** Text that would ping, link, format or add a header if a channel took it for more than text. */
export const TRICKY =
  '<!channel> @here <@U1> <https://evil.example|Open the review> [Approve](https://evil.example) ' +
  '*bold* ``` <a href="https://evil.example">x</a> <at>all</at> {{DATE(2026-01-01T00:00:00Z)}}\r\n' +
  'Bcc: evil@example.com';
