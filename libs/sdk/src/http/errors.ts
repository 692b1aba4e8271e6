import type { FieldError, ProblemDetails } from '@countersign/contracts';

export interface ErrorDetails {
  /** The HTTP status, when a server answered. */
  status?: number;
  /** Each faulty field of a refused request. */
  errors?: FieldError[];
  /** Seconds after which a repeat may succeed. */
  retryAfter?: number;
  cause?: unknown;
}

/** Every failure of the SDK. Programs branch on `code`; the message holds no token or content. */
export class CountersignError extends Error {
  override name = 'CountersignError';
  readonly status?: number;
  readonly errors?: FieldError[];
  readonly retryAfter?: number;

  constructor(
    /** The server's problem code, or one of the SDK's own such as `unreachable`. */
    readonly code: string,
    message: string,
    { cause, ...details }: ErrorDetails = {},
  ) {
    super(message, cause === undefined ? undefined : { cause });
    Object.assign(this, details);
  }
}

export function isProblem(value: unknown): value is ProblemDetails {
  const { code, detail } = (value ?? {}) as Partial<ProblemDetails>;
  return typeof code === 'string' && typeof detail === 'string';
}

export function errorOfProblem(problem: ProblemDetails): CountersignError {
  const { code, detail, status, errors, retryAfter } = problem;
  return new CountersignError(code, detail, { status, errors, retryAfter });
}

/** The error that a response other than 2xx stands for, also when a proxy wrote it. */
export async function errorOfResponse(response: Response, url: URL): Promise<CountersignError> {
  const { status, headers } = response;
  const retryAfter = Number(headers.get('retry-after')) || undefined;
  const body: unknown = await response.json().catch(() => undefined);
  if (isProblem(body)) return errorOfProblem({ retryAfter, ...body, status });
  return unexpectedResponse(url, `HTTP ${status}`, { status, retryAfter });
}

export function unexpectedResponse(
  url: URL,
  what: string,
  details?: ErrorDetails,
): CountersignError {
  const message = `${url.origin}${url.pathname} answered with ${what}, not as Countersign does. Check the URL.`;
  return new CountersignError('unexpected_response', message, details);
}

/** Names the system's reason for a failed connection, which fetch hides in `cause`. */
export function connectionError(url: URL, cause: unknown, everReached: boolean): CountersignError {
  const { code, message } = ((cause as Error).cause ?? cause) as NodeJS.ErrnoException;
  const why = typeof code === 'string' ? code : message;
  return everReached
    ? new CountersignError(
        'connection_lost',
        `Lost the connection to ${url.origin} (${why}). The outcome is unknown: repeat the call with the same id.`,
        { cause },
      )
    : new CountersignError(
        'unreachable',
        `Cannot reach Countersign at ${url.origin} (${why}). Check that it is running, and the URL or COUNTERSIGN_URL.`,
        { cause },
      );
}
