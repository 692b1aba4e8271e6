import { markHidden, splitAtHidden } from '@countersign/contracts/hidden-characters';
import { useMemo, type ReactNode } from 'react';
import './content.css';

/** Beyond this the marks lose their colour, so that a million of them are not a million elements. */
const MOST_STYLED_STRETCHES = 400;

/** Somebody else's text. All of it passes through here, which shows its hidden characters. */
export function PlainText({ text }: { text: string }): ReactNode {
  const stretches = useMemo(() => splitAtHidden(text), [text]);
  if (stretches.length > MOST_STYLED_STRETCHES) return markHidden(text);
  return stretches.map(({ text, mark }, index) =>
    mark ? (
      <mark key={index} title="An invisible character">
        {mark}
      </mark>
    ) : (
      text
    ),
  );
}

const BLOCK_LENGTH = 16_000;
const LINE_LENGTH = 90;

/** Cuts at line ends only, so the blocks read and copy as one text. */
function blocksOf(text: string): string[] {
  const blocks: string[] = [];
  for (let from = 0; from < text.length;) {
    const end = text.indexOf('\n', from + BLOCK_LENGTH) + 1 || text.length;
    blocks.push(text.slice(from, end));
    from = end;
  }
  return blocks;
}

function guessHeight(block: string): string {
  const lines = Math.max(block.split('\n').length, block.length / LINE_LENGTH);
  return `auto ${Math.ceil(lines)}lh`;
}

/**
 * A text of any length, whole. Every block is in the page, so the browser's own search finds it,
 * but only those near the screen are laid out.
 */
export function LongText({ text, isCode }: { text: string; isCode?: boolean }): ReactNode {
  const blocks = useMemo(() => blocksOf(text), [text]);
  if (text === '') return <p className="muted">This text is empty.</p>;
  return (
    <div className={isCode ? 'verbatim code' : 'verbatim prose'}>
      {blocks.map((block, index) => (
        <div
          key={index}
          className={index > 0 && index < blocks.length - 1 ? 'deferred' : undefined}
          style={{ containIntrinsicHeight: guessHeight(block) }}
        >
          <PlainText text={block} />
        </div>
      ))}
    </div>
  );
}
