import type { ServiceDefinition } from '@countersign/platform';
import { AuditModule } from './audit.module';

export const service: ServiceDefinition = { name: 'audit', module: AuditModule };
