export { CountersignError, type HttpOptions } from './http';
