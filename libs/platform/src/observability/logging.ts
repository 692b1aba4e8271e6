import type { LoggerService } from '@nestjs/common';
import { Logger, PinoLogger } from 'nestjs-pino';
import { destination, stdTimeFunctions, type DestinationStream } from 'pino';
import pretty from 'pino-pretty';

export type LogFormat = 'json' | 'readable';

/** Nest reports each module and route that it sets up, which nobody needs to read. */
const CHATTER = /^(Nest\w+|InstanceLoader|Route(r|s)\w+)$/;

/** A library's error may carry the request that failed, secrets and content included. */
function errorFields(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  return { type: error.name, message: error.message, stack: error.stack };
}

class QuietLogger extends Logger {
  override log(message: unknown, ...rest: unknown[]): void {
    if (!CHATTER.test(String(rest.at(-1)))) super.log(message, ...rest);
  }
}

/** One write for all the lines of a turn of the event loop, after its callers have been answered. */
function onceATurn(output: DestinationStream): DestinationStream {
  let lines = '';
  function flush(): void {
    output.write(lines);
    lines = '';
  }
  process.once('exit', flush);
  return {
    write(line) {
      if (!lines) setImmediate(flush);
      lines += line;
    },
  };
}

/** Without nestjs-pino's middleware, whose ambient request context would slow every await. */
export function createLogger(service: string, format: LogFormat, level = 'info'): LoggerService {
  const stream =
    format === 'json'
      ? onceATurn(destination({ sync: true }))
      : pretty({
          sync: true,
          singleLine: true,
          ignore: 'service,context,traceId',
          translateTime: 'SYS:HH:MM:ss',
        });
  const options = {
    level,
    base: { service },
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
    serializers: { err: errorFields },
  };
  return new QuietLogger(new PinoLogger({ pinoHttp: [options, stream] }), {});
}
