import { treeOf } from './tree';

self.addEventListener('message', ({ data }: MessageEvent<string>) => {
  try {
    self.postMessage(treeOf(data));
  } catch {
    self.postMessage(null);
  }
});
