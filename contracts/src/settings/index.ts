export * from './access';
export * from './broker';
export * from './channels';
export * from './executors';
export * from './policies';
export * from './settings';
