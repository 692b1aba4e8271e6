/**
 * Markdown has many ways to say something that its rendering leaves out, and what is released is
 * the source. This remark plugin puts each of them on show.
 */
import type { Nodes, Root, RootContent } from 'mdast';

/** Deeper than this, indentation would push the text out of its column. */
const DEEPEST = 14;

/** More than this cannot be laid out side by side. */
const MOST_COLUMNS = 10;

function reveal(node: RootContent, source: string, depth: number): RootContent[] {
  const written = source.slice(node.position?.start.offset, node.position?.end.offset);
  const inline = (className: string): RootContent => ({
    type: 'inlineCode',
    value: written,
    data: { hProperties: { className: [className] } },
  });

  switch (node.type) {
    case 'image':
    case 'imageReference':
      return [inline('unloaded-image')];
    case 'html':
    case 'footnoteReference':
      return [inline('markup')];
    case 'footnoteDefinition':
      return [{ type: 'code', value: written }];
    case 'definition':
      // The definition stays too, so that links which use it still find their target.
      return [node, { type: 'code', value: written }];
    case 'code': {
      const info = [node.lang, node.meta].filter(Boolean).join(' ');
      if (!info) return [node];
      const data = { hProperties: { className: ['fence-info'] } };
      return [{ type: 'paragraph', data, children: [{ type: 'text', value: info }] }, node];
    }
    case 'table': {
      // Cells beyond the heading's are dropped.
      const columns = node.align?.length ?? 0;
      const overflows = node.children.some((row) => row.children.length > columns);
      if (overflows || columns > MOST_COLUMNS) return [{ type: 'code', value: written }];
      break;
    }
    case 'listItem': {
      // A list is counted from its first number, whatever the others say.
      const value = /^\d+/.exec(written)?.[0];
      if (value) node.data = { hProperties: { value } };
      break;
    }
    case 'heading':
      // The page's own outline comes first.
      node.data = {
        hName: `h${Math.min(node.depth + 2, 6)}`,
        hProperties: { ariaLevel: 3 },
      };
      break;
  }
  revealWithin(node, source, depth + 1);
  return [node];
}

function revealWithin(node: Nodes, source: string, depth: number): void {
  if (depth > DEEPEST) throw new RangeError('The Markdown nests too deeply to be shown.');
  if (!('children' in node)) return;
  const parent: { children: RootContent[] } = node;
  parent.children = parent.children.flatMap((child) => reveal(child, source, depth));
}

export function remarkReveal(): (tree: Root, file: { toString(): string }) => void {
  return (tree, file) => revealWithin(tree, file.toString(), 0);
}
