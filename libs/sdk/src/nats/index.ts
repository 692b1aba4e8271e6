export { NatsCountersign, type NatsOptions } from './nats-countersign';
