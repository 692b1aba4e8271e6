import type { ServiceDefinition } from '@countersign/platform';
import { checkSettings } from './calls/check-settings';
import { OrchestratorModule } from './orchestrator.module';

export const service: ServiceDefinition = {
  name: 'orchestrator',
  module: OrchestratorModule,
  checkSettings,
};
