export * from './basics';
export * from './broker';
export * from './client';
export * from './program';
export * from './replica';
export * from './stack';
export * from './webhook-receiver';
