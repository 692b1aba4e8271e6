export * from './duration';
export * from './exact-json';
export * from './fault';
export * from './fields';
export * from './json-schema';
export * from './shape';
export * from './source-file';
export * from './validate';
