import { once, setMaxListeners } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import {
  Bus,
  Capacity,
  JetStreamTransport,
  UnmaskedErrors,
  type BrokerAccess,
} from '@countersign/bus';
import type { Settings } from '@countersign/contracts';
import { Logger, type INestMicroservice } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestMicroservice } from '@nestjs/microservices';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { ApplicationModule } from './application.module';
import { adapterBehind, configureHttp } from './http/configure-http';
import type { FrontDoor } from './http/front-door';
import { createLogger, type LogFormat } from './observability/logging';
import { startTracing } from './observability/tracing';
import { ReadModels } from './read-models';
import { Runtime, type ServiceDefinition } from './service';
import type { Keys } from './settings/keys';

export interface ServeOptions {
  services: readonly ServiceDefinition[];
  settings: Settings;
  keys: Keys;
  broker: BrokerAccess;
  door: FrontDoor;
  dataDir: string;
  logFormat: LogFormat;
  /** Aborting it drains the services, at whatever stage of starting they are. */
  stopping: AbortSignal;
  onReady?: (runtime: Runtime) => void | Promise<void>;
}

/** Runs services in this process until `stopping` aborts and the work in hand is done. */
export async function runServices(options: ServeOptions): Promise<void> {
  const { services, settings, keys, broker, door, dataDir, stopping } = options;
  const logger = createLogger(broker.name, options.logFormat, process.env.LOG_LEVEL || undefined);
  Logger.overrideLogger(logger);
  setMaxListeners(0, stopping);
  // On a large machine V8 would let the heap reach four times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  const publicUrl = (settings.publicUrl ?? `http://127.0.0.1:${door.port}`).replace(/\/+$/, '');
  const runtime = new Runtime(publicUrl, dataDir, stopping);

  /** Undone last to first. */
  const cleanUps: (() => unknown)[] = [() => door.close(), await startTracing(broker.name)];
  try {
    const bus = await Bus.open(broker, stopping);
    cleanUps.push(() => bus.close());

    const app = await NestFactory.create<NestFastifyApplication>(
      ApplicationModule.of(services, { settings, keys, runtime, bus }),
      adapterBehind(door),
      { logger, bodyParser: false, abortOnError: false },
    );
    configureHttp(app);
    const strategy = new JetStreamTransport(bus);
    const messaging = app.connectMicroservice({ strategy }, { deferInitialization: true });
    messaging.useGlobalFilters(new UnmaskedErrors());

    const [readModels, capacity] = [app.get(ReadModels), app.get(Capacity)];
    cleanUps.push(
      () => readModels.close(),
      () => capacity.stop(),
    );
    await Promise.all([readModels.start(), capacity.start()]);

    cleanUps.push(
      () => app.close(),
      () => Promise.all([door.close(), strategy.close()]),
    );
    await app.init();
    await app.getHttpAdapter().getInstance().ready();
    await listen(messaging);
    door.admit();
    new Logger('platform').log({ port: door.port }, 'Ready');
    await options.onReady?.(runtime);
    if (!stopping.aborted) await once(stopping, 'abort');
  } catch (error) {
    if (!stopping.aborted) throw error;
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}

/** The application has run the lifecycle hooks, and the microservice would run them again. */
async function listen(messaging: INestMicroservice): Promise<void> {
  const microservice = messaging as NestMicroservice;
  microservice.setIsInitHookCalled(true);
  await microservice.listen();
}
