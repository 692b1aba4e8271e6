import type { Page } from '@countersign/contracts';
import { useInfiniteQuery, type UseInfiniteQueryResult } from '@tanstack/react-query';
import { get, type Query } from './http';

export type Pages<Item> = UseInfiniteQueryResult<Item[]>;

/** A list of the API, read a page at a time. */
export function usePages<Item>(path: string, query: Query): Pages<Item> {
  return useInfiniteQuery({
    queryKey: [path, query],
    queryFn: ({ pageParam }) =>
      get<Page & { items: Item[] }>(path, { ...query, cursor: pageParam }),
    initialPageParam: '',
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.items),
  });
}
