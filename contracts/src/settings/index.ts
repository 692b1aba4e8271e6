export * from './access';
export * from './channels';
export * from './executors';
export * from './policies';
export * from './settings';
