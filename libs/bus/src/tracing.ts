/** Trace context is passed by hand, as `traceparent` text: ambient context costs every await. */
import {
  ROOT_CONTEXT,
  SpanStatusCode,
  trace,
  type Attributes,
  type SpanKind,
} from '@opentelemetry/api';
import { parseTraceParent } from '@opentelemetry/core';

export interface SpanOptions {
  kind?: SpanKind;
  parent?: string;
  /** A second cause, from another trace. */
  link?: string;
  attributes?: Attributes;
}

const tracer = trace.getTracer('countersign');

export function traceIdOf(traceparent: string | undefined): string | undefined {
  return traceparent?.slice(3, 35);
}

/** Runs `work` in a span, whose `traceparent` it is given to pass on. */
export async function traced<T>(
  name: string,
  { kind, parent, link, attributes }: SpanOptions,
  work: (traceparent: string | undefined) => Promise<T>,
): Promise<T> {
  const [from, linked] = [parent, link].map((text) => (text ? parseTraceParent(text) : null));
  const span = tracer.startSpan(
    name,
    { kind, attributes, links: linked ? [{ context: linked }] : [] },
    from ? trace.setSpanContext(ROOT_CONTEXT, { isRemote: true, ...from }) : ROOT_CONTEXT,
  );
  const context = span.spanContext();
  const own = `00-${context.traceId}-${context.spanId}-0${context.traceFlags & 1}`;
  try {
    return await work(trace.isSpanContextValid(context) ? own : undefined);
  } catch (error) {
    span.setStatus({ code: SpanStatusCode.ERROR });
    throw error;
  } finally {
    span.end();
  }
}
