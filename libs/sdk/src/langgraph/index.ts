export { reviewInterrupts } from './review-interrupts';
