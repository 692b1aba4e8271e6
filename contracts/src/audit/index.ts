export * from './checkpoint';
export * from './entry';
export * from './export';
export * from './queries';
