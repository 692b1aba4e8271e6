export {
  HttpClient,
  type CallOptions,
  type EventOptions,
  type HttpOptions,
  type ServerEvent,
} from './client';
export { CountersignError, type ErrorDetails } from './errors';
