export * from './events';
export * from './run';
export * from './workers';
