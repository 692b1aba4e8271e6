export type { RequestRefused } from '@countersign/contracts';
export { NatsCountersign } from '../nats';
export { CountersignModule, type CountersignModuleAsyncOptions } from './module';
export type { CountersignModuleOptions } from './options';
export { requestRefused, reviewDecided } from './patterns';
export { CountersignTransport } from './transport';
