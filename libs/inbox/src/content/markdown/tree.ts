import type { Root } from 'hast';
import remarkGfm from 'remark-gfm';
import remarkParse from 'remark-parse';
import remarkRehype from 'remark-rehype';
import { unified } from 'unified';
import { remarkReveal } from './reveal';

const processor = unified()
  .use(remarkParse)
  // "~5 to ~10" is not struck through.
  .use(remarkGfm, { singleTilde: false })
  .use(remarkReveal)
  .use(remarkRehype);

/** Markdown as a tree of elements that holds no HTML and no image. Throws if it cannot be shown. */
export function treeOf(source: string): Root {
  return processor.runSync(processor.parse(source), source);
}
