import type { PolicySettings } from '@countersign/contracts';

/**
 * The names in policies that no review could reach. They do not stop the start, as a group may be
 * empty for a while, but an escalation to a misspelt one would otherwise fail in silence.
 */
export function unknownNames(
  policies: readonly PolicySettings[],
  knows: (name: string) => boolean,
): { policy: string; name: string }[] {
  return policies.flatMap(({ name: policy, reviewers = [], escalate = [] }) =>
    [...new Set([...reviewers, ...escalate.flatMap(({ to }) => to)])]
      .filter((name) => !knows(name))
      .map((name) => ({ policy, name })),
  );
}
