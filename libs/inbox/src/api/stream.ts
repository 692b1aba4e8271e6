export type Connection = 'connecting' | 'live' | 'lost';

export interface StreamOptions {
  events: string[];
  onEvent: (event: string, data: string) => void;
  onConnection?: (connection: Connection) => void;
}

const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 15_000;

/**
 * Follows server-sent events until the returned function is called. A hidden tab lets go of the
 * stream: a browser allows six HTTP/1 connections to a host, and every notification opens a tab.
 */
export function follow(path: string, { events, onEvent, onConnection }: StreamOptions): () => void {
  let source: EventSource | undefined;
  let retry: number | undefined;
  let retryMs = FIRST_RETRY_MS;

  function close(): void {
    source?.close();
    clearTimeout(retry);
  }

  function open(): void {
    close();
    if (!navigator.onLine) return onConnection?.('lost');
    if (document.hidden) return;
    source = new EventSource(path);
    source.addEventListener('open', () => {
      retryMs = FIRST_RETRY_MS;
      onConnection?.('live');
    });
    for (const event of events) {
      source.addEventListener(event, ({ data }: MessageEvent<string>) => onEvent(event, data));
    }
    // EventSource gives up for good after an error status, so the retries are ours.
    source.addEventListener('error', () => {
      close();
      // Streams also end in the ordinary way, as when a replica is replaced: that is no outage.
      onConnection?.(retryMs === FIRST_RETRY_MS ? 'connecting' : 'lost');
      retry = window.setTimeout(open, retryMs);
      retryMs = Math.min(retryMs * 2, LAST_RETRY_MS);
    });
  }

  const page = new AbortController();
  for (const event of ['visibilitychange', 'online', 'offline']) {
    window.addEventListener(event, open, { signal: page.signal });
  }
  open();

  return () => {
    page.abort();
    close();
  };
}
