import { tokenOf, uniqueId } from '@countersign/testing';
import { Countersign } from '.';

export const httpOf = (stack, principal = 'requester') => ({
  url: stack.url,
  token: tokenOf(principal),
});

/** A requester and a reviewer in a namespace of their own. */
export function clientsOf(stack) {
  const namespace = uniqueId('ns');
  const as = (principal) => new Countersign({ ...httpOf(stack, principal), namespace });
  return { namespace, as, requester: as('requester'), reviewer: as('reviewer') };
}

/** Resolves with the error that the promise rejects with, so that it can be awaited later. */
export const failureOf = (promise) =>
  promise.then(
    () => new Error('It did not fail.'),
    (error) => error,
  );
