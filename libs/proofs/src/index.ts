export * from './digest';
export * from './receipt';
