import { HttpUrl, Id, OneOf, optional, Text } from '../validation/fields';

export class ChannelSettings {
  @Id('Names the channel and its durable consumer.')
  name!: string;

  @OneOf('Where it delivers.', ['webhook'])
  type!: 'webhook';

  @HttpUrl('The address to POST to.', optional)
  url?: string;

  @Text('The Standard Webhooks secret.', { optional: true, max: 4096 })
  secret?: string;

  @Text('The events that it carries.', { optional: true, list: 20 })
  events?: string[];
}
