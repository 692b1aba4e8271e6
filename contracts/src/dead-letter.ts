import { optional, Text, Whole } from './validation/fields';

/** A message that a service gave up. It points to the message, and holds none of its content. */
export class DeadLetter {
  @Text('The stream that the message came from.')
  stream!: string;

  @Text('The durable consumer that could not handle it.')
  consumer!: string;

  @Text("The message's subject.", { max: 4096 })
  subject!: string;

  @Whole('Its sequence in the stream.')
  sequence!: number;

  @Whole('How often it was delivered.')
  attempts!: number;

  @Text('The last error.', { min: 0, max: 1000 })
  cause!: string;

  @Text('For a work queue, the object in the content store that holds its body.', optional)
  bodyObject?: string;
}
