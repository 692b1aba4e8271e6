import {
  faultsIn,
  formatPath,
  Settings,
  type Fault,
  type Path,
  type SourceFile,
} from '@countersign/contracts';
import type { ServiceDefinition, ServiceName } from '../service';
import { checkAccess, checkAuthentication } from './check-access';
import { fillVariables } from './variables';

/** The settings that one service alone uses, or none. The others need not have their secrets. */
const OWNERS: Record<string, ServiceName | 'nobody'> = {
  policies: 'review-gate',
  'oidc.clientSecret': 'review-gate',
  'keys.receipt': 'review-gate',
  'keys.retired': 'review-gate',
  'keys.audit': 'audit',
  channels: 'notifier',
  models: 'orchestrator',
  tools: 'orchestrator',
  broker: 'nobody',
};

export function isUsedBy(services: readonly ServiceDefinition[], [section, field]: Path): boolean {
  const owner = OWNERS[`${section}.${field}`] ?? OWNERS[`${section}`];
  return owner === undefined || services.some(({ name }) => name === owner);
}

export interface LoadOptions {
  services: readonly ServiceDefinition[];
  env: NodeJS.ProcessEnv;
  /** For checking a file away from its secrets: what an unset variable stands in is not judged. */
  allowUnset?: boolean;
}

/** The settings in a file, or a `SourceError` that names the line and field of every mistake. */
export function loadSettings(
  file: SourceFile,
  { services, env, allowUnset }: LoadOptions,
): Settings {
  const { value, unset } = fillVariables(file.value, env);
  const unknowable = new Set(unset.map(({ path }) => formatPath(path)));
  const isSure = ({ path }: Fault) => !unknowable.has(formatPath(path));

  const missing = unset
    .filter(({ path }) => !allowUnset && isUsedBy(services, path))
    .map(({ path, name }) => ({ path, message: `needs the variable ${name}, which is not set` }));
  file.refuse([...missing, ...faultsIn(Settings, value).filter(isSure)]);

  const settings = value as Settings;
  // The broker's commands run no service, and are given only the parts that decide its accounts.
  const checks = services.length > 0 ? [checkAuthentication, checkAccess] : [checkAccess];
  checks.push(...services.flatMap(({ checkSettings }) => checkSettings ?? []));
  file.refuse(checks.flatMap((check) => check(settings)).filter(isSure));
  return settings;
}
