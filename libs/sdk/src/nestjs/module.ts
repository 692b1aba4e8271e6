import {
  Module,
  type DynamicModule,
  type FactoryProvider,
  type ModuleMetadata,
  type OnApplicationShutdown,
} from '@nestjs/common';
import { connect, type NatsConnection } from 'nats';
import { NatsCountersign } from '../nats';
import type { CountersignModuleOptions } from './options';
import { CountersignTransport } from './transport';

const OPTIONS = Symbol('CountersignModuleOptions');

export type CountersignModuleAsyncOptions = Pick<ModuleMetadata, 'imports'> &
  Pick<FactoryProvider<CountersignModuleOptions>, 'useFactory' | 'inject'>;

/** The one connection that the client and the transport share. */
class Link implements OnApplicationShutdown {
  constructor(
    readonly connection: NatsConnection,
    readonly options: CountersignModuleOptions,
  ) {}

  static async open(options: CountersignModuleOptions): Promise<Link> {
    return new Link(await connect({ maxReconnectAttempts: -1, ...options.nats }), options);
  }

  /** Nest calls this after it has closed the transport. Closing writes out the last acks. */
  onApplicationShutdown(): Promise<void> {
    return this.connection.close();
  }
}

/** Provides `NatsCountersign` to request reviews, and `CountersignTransport` to hear decisions. */
@Module({})
export class CountersignModule {
  static forRoot(options: CountersignModuleOptions): DynamicModule {
    return this.forRootAsync({ useFactory: () => options });
  }

  static forRootAsync({ imports, ...factory }: CountersignModuleAsyncOptions): DynamicModule {
    return {
      module: CountersignModule,
      global: true,
      imports,
      providers: [
        { provide: OPTIONS, ...factory },
        {
          provide: Link,
          inject: [OPTIONS],
          useFactory: (options: CountersignModuleOptions) => Link.open(options),
        },
        {
          provide: NatsCountersign,
          inject: [Link],
          useFactory: ({ connection, options }: Link) =>
            new NatsCountersign({ ...options, connection }),
        },
        {
          provide: CountersignTransport,
          inject: [Link],
          useFactory: ({ connection, options }: Link) =>
            new CountersignTransport(connection, options),
        },
      ],
      exports: [NatsCountersign, CountersignTransport],
    };
  }
}
