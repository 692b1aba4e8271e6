import { AnyObject, optional, OneOf, Pattern, Text, Time } from './validation/fields';

/** A structured CloudEvent 1.0: the envelope of every stored message. */
export class CloudEvent<Data = object> {
  @OneOf('The CloudEvents version.', ['1.0'])
  specversion!: '1.0';

  @Text('Unique to this event, and the same however often it is delivered.')
  id!: string;

  @Text('The service that wrote it, such as `/countersign/review-gate`.')
  source!: string;

  @Pattern(
    'What happened, and the format version of `data`.',
    /^countersign\.[\w.-]+\.v\d+$/,
    'a type such as countersign.review.decided.v1',
  )
  type!: string;

  @Text('What it is about, as `NS/ID`.', { optional: true, max: 512 })
  subject?: string;

  @Time('When it was written.')
  time!: string;

  @OneOf('The media type of `data`.', ['application/json'])
  datacontenttype!: 'application/json';

  @Text('W3C trace context.', optional)
  traceparent?: string;

  @AnyObject('The event itself.')
  data!: Data;
}

/** The format that this release writes. A change that old readers would misread raises it. */
export const FORMAT_VERSION = 1;

/** `eventType('review', 'decided')` is `countersign.review.decided.v1`. */
export function eventType(topic: string, name: string): string {
  return `countersign.${topic}.${name}.v${FORMAT_VERSION}`;
}

/** The events of a catalogue such as `REVIEW_EVENTS`, as a union tagged by name. */
export type EventOf<Catalogue extends Record<string, new () => object>> = {
  [Name in keyof Catalogue & string]: { type: Name; data: InstanceType<Catalogue[Name]> };
}[keyof Catalogue & string];
