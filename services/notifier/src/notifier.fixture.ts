import { eventually, uniqueId, type Stack } from '@countersign/testing';

export const SERVICES = ['review-gate', 'notifier'];

export const QUICK_RETRY = { attempts: 3, delay: '10ms', maxDelay: '20ms' };

/** For a channel of its own, which the tests beside it do not disturb. */
export const only = (namespace: string) => ({ namespaces: [namespace] });

/** What the specs of the notifier do to a stack, each within one namespace. */
export function actions(stack: Stack) {
  const path = ({ namespace, id }) => `/v1/reviews/${namespace}/${id}`;

  async function deliveries(query: Record<string, string>) {
    return (await stack.as('admin').get(`/v1/deliveries?${new URLSearchParams(query)}`)).body.items;
  }

  return {
    deliveries,

    async open(namespace: string, fields: object = {}, as = 'requester') {
      const request = { id: uniqueId(), namespace, name: 'refund', content: 'We refund 40 EUR.' };
      const { status, body } = await stack.as(as).post('/v1/reviews', { ...request, ...fields });
      expect([status, body.detail]).toEqual([201, undefined]);
      return body;
    },

    async decide(review, decision: object = { action: 'approve' }, as = 'reviewer') {
      const { status, body } = await stack.as(as).post(`${path(review)}/decision`, decision);
      expect([status, body.detail]).toEqual([200, undefined]);
      return body;
    },

    async read(review, wait = 0) {
      return (await stack.as('auditor').get(`${path(review)}?wait=${wait}`)).body;
    },

    /** Waits for a delivery about the review to have this status. */
    delivery(review, status: string, query = {}) {
      return eventually(async () => (await deliveries({ review: review.id, status, ...query }))[0]);
    },

    /** Waits until the channel has dealt with all that has happened so far. */
    drained(name: string) {
      return eventually(async () => {
        const { items } = (await stack.as('admin').get('/v1/channels')).body;
        return items.find((channel) => channel.name === name).waiting === 0;
      });
    },
  };
}
