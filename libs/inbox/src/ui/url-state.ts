import { useMemo } from 'react';
import { useSearchParams } from 'wouter';

export type UrlState<Name extends string> = [
  values: Record<Name, string>,
  change: (changes: Partial<Record<Name, string>>) => void,
  /** The props of the control for one of them. */
  bind: (name: Name) => { value: string; onChange: (value: string) => void },
];

/** Filters that live in the address, so that they can be bookmarked and shared. */
export function useUrlState<Name extends string>(names: readonly Name[]): UrlState<Name> {
  const [search, setSearch] = useSearchParams();
  const values = useMemo(
    () => Object.fromEntries(names.map((name) => [name, search.get(name) ?? ''])),
    [names, search],
  ) as Record<Name, string>;

  function change(changes: Partial<Record<Name, string>>): void {
    const entries = Object.entries<string>({ ...values, ...changes });
    setSearch(new URLSearchParams(entries.filter(([, value]) => value)), { replace: true });
  }

  const bind = (name: Name) => ({
    value: values[name],
    onChange: (value: string) => change({ [name]: value } as Record<Name, string>),
  });

  return [values, change, bind];
}
