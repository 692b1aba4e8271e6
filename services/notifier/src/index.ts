import type { ServiceDefinition } from '@countersign/platform';
import { channelFaults } from './channels/channel';
import { NotifierModule } from './notifier.module';

export const service: ServiceDefinition = {
  name: 'notifier',
  module: NotifierModule,
  checkSettings: channelFaults,
};
