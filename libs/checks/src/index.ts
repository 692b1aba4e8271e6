export * from './expression';
export * from './pipelines';
export * from './review-variables';
export * from './schema';
export type { Reference } from './references';
