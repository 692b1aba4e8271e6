import 'reflect-metadata';

export * from './audit';
export * from './cloud-event';
export * from './common';
export * from './dead-letter';
export * from './deliveries';
export * from './hidden-characters';
export * from './identity';
export * from './limits';
export * from './pipelines';
export * from './problem';
export * from './reviews';
export * from './runs';
export * from './settings';
export * from './subjects';
export * from './validation';
