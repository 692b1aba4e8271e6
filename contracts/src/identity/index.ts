export * from './identity';
export * from './session';
