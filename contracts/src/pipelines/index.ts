export * from './limits';
export * from './pipeline';
export * from './task';
