export * from './commands';
export * from './decision';
export * from './events';
export * from './praisonai';
export * from './request';
export * from './review';
export * from './stats';
export * from './terms';
