import { Id, Nested, Pattern } from '../validation/fields';

export class DurableSettings {
  @Id('The consumer is named `client-NAME`.')
  name!: string;

  @Id('The one principal who may read it: a requester, or for audit entries an auditor.')
  principal!: string;

  @Pattern(
    'The events that it holds.',
    /^countersign\.(?:(?:(?:review|run)\.[\w-]+|audit\.(?:[\w-]+|\*))\.(?:>|(?:[\w-]+|\*)\.(?:[\w-]+|\*))|refused\.[\w-]+\.[\w-]+)$/,
    'review or run events of one namespace, refusals of one requester, or audit entries, such as countersign.review.billing.*.decided',
  )
  subject!: string;
}

/** Read by `countersign broker`, and by no service. */
export class BrokerSettings {
  @Nested('JetStream consumers for clients, who cannot make their own.', () => DurableSettings, {
    optional: true,
    list: 1000,
  })
  durables?: DurableSettings[];
}
