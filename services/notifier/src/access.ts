import { namespacesWith, Problem, type Identity, type Role } from '@countersign/contracts';
import type { Namespaces } from './deliveries/delivery-store';

export const READERS: Role[] = ['admin', 'auditor'];
export const OPERATORS: Role[] = ['admin'];

/** The namespaces in which the caller holds one of the roles. Refuses one who holds none there. */
export function reachOf(caller: Identity, roles: Role[], namespace?: string): Namespaces {
  const reach = namespacesWith(caller, ...roles);
  if (reach === '*' || (namespace ? reach.includes(namespace) : reach.length > 0)) return reach;
  const where = namespace ? ` in the namespace ${namespace}` : '';
  throw new Problem('forbidden', 'forbidden', `This needs the role ${roles.join(' or ')}${where}.`);
}
