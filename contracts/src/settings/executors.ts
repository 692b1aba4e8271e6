import { Flag, HttpUrl, Id, OneOf, optional, Text } from '../validation/fields';

export class ModelSettings {
  @OneOf('The API that the model speaks.', ['openai-compatible', 'anthropic'])
  provider!: 'openai-compatible' | 'anthropic';

  @HttpUrl("The API's address, up to `/v1`.", optional)
  baseUrl?: string;

  @Text("The provider's name for the model.")
  model!: string;

  @Text('The API key.', { optional: true, max: 4096 })
  apiKey?: string;

  @Id('The namespaces that may use it; by default all.', { optional: true, list: 1000 })
  namespaces?: string[];
}

export class ToolSettings {
  @HttpUrl('Where its input is POSTed.')
  url!: string;

  @Text('Headers for every call.', { optional: true, map: 50, max: 8192 })
  headers?: Record<string, string>;

  @Id('The namespaces that may use it; by default all.', { optional: true, list: 1000 })
  namespaces?: string[];

  @Flag('Every call waits for approval, whatever the pipeline says.', optional)
  requiresApproval?: boolean;
}
