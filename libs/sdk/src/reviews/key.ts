import { checkedId } from '../http/address';
import type { ReviewKey } from './types';

/** Both parts of a key, each safe to put in a path or a subject. */
export function resolveKey(key: ReviewKey, namespace: string): { namespace: string; id: string } {
  const parts = typeof key === 'object' ? key : { namespace, id: key };
  return { namespace: checkedId(parts.namespace, 'namespace'), id: checkedId(parts.id) };
}
