import type { Root } from 'hast';
import workerUrl from './worker?worker&url';

declare const trustedTypes: { createPolicy<Rules>(name: string, rules: Rules): Rules } | undefined;

// The one policy that the gate's CSP names. It can vouch for this URL and no other.
const rules = { createScriptURL: (_: string) => workerUrl };
const policy =
  typeof trustedTypes === 'undefined' ? rules : trustedTypes.createPolicy('markdown', rules);

const PATIENCE_MS = 10_000;

let idle: Worker | undefined;

/**
 * Parses in a worker, because parsing takes quadratic time: 20 KB made for the purpose would freeze
 * the page for seconds. Null means that the text has to be shown as its source.
 */
export function parseMarkdown(source: string, signal: AbortSignal): Promise<Root | null> {
  const worker = idle ?? new Worker(policy.createScriptURL(workerUrl), { type: 'module' });
  idle = undefined;
  return new Promise((resolve) => {
    const timer = setTimeout(giveUp, PATIENCE_MS);
    function finish(tree: Root | null): void {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
      resolve(tree);
    }
    function giveUp(): void {
      worker.terminate();
      finish(null);
    }
    signal.addEventListener('abort', giveUp);
    worker.onerror = giveUp;
    worker.onmessage = ({ data }: MessageEvent<Root | null>) => {
      idle?.terminate();
      idle = worker;
      finish(data);
    };
    worker.postMessage(source);
  });
}
