import type { Key, Review } from '@countersign/contracts';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { get, pathOf, queryClient, reload, send } from './http';
import { listen } from './live';

const keyOf = (key: Key) => ['review', pathOf(key)];

const queryOf = (key: Key) => ({
  queryKey: keyOf(key),
  queryFn: () => get<Review>(`/v1/reviews/${pathOf(key)}`),
  // The stream says when a review changes; until then there is no need to fetch megabytes again.
  staleTime: 30_000,
});

export function useReview(key: Key): UseQueryResult<Review> {
  return useQuery(queryOf(key));
}

/** The rejected review that this one redrafts. It never loads when there is none. */
export function usePreviousAttempt({ namespace, revises }: Review): UseQueryResult<Review> {
  return useQuery({ ...queryOf({ namespace, id: revises ?? '' }), enabled: revises !== undefined });
}

export function prefetchReview(key: Key): void {
  void queryClient.prefetchQuery(queryOf(key));
}

export function reloadReview(key: Key): Promise<void> {
  return reload(keyOf(key));
}

export type Verb = 'decision' | 'claim' | 'comments' | 'reassign' | 'cancel';

export async function actOn(key: Key, verb: Verb, body?: object, method = 'POST'): Promise<Review> {
  const review = await send<Review>(method, `/v1/reviews/${pathOf(key)}/${verb}`, body);
  queryClient.setQueryData(keyOf(key), review);
  // A reload that began before the change would bring the old state back: start it afresh.
  if (queryClient.isFetching({ queryKey: keyOf(key) })) void reloadReview(key);
  return review;
}

/** Keeps every loaded review current until the returned function is called. */
export function followReviews(): () => void {
  return listen({
    changed: (review) => void reloadReview(review),
    resumed: () => void reload(['review']),
  });
}
