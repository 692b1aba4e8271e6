import type { Message } from '../messages/message';

/** Teams takes about 28 KB, and may count in UTF-16. */
const MOST_BYTES = 26_000;
const CONTENT_BYTES = 6000;

/** The body for a Workflows webhook, with as much of the content as fits. */
export function cardBody(messageWithin: (bytes: number) => Message): string {
  for (let bytes = CONTENT_BYTES; ; bytes = Math.floor(bytes / 2)) {
    const body = JSON.stringify(cardOf(messageWithin(bytes)));
    if (Math.max(Buffer.byteLength(body), 2 * body.length) <= MOST_BYTES || bytes === 0)
      return body;
  }
}

function cardOf({ headline, facts, quotes, note, link }: Message): object {
  const body = [
    paragraph(runs(headline, { weight: 'Bolder', size: 'Medium' })),
    ...facts.map(([name, value]) =>
      paragraph([...runs(`${name}: `, { isSubtle: true }), ...runs(value)], { spacing: 'None' }),
    ),
    ...quotes.flatMap(({ title, text }) => [
      paragraph(runs(title, { weight: 'Bolder' })),
      {
        type: 'Container',
        style: 'emphasis',
        spacing: 'Small',
        items: [paragraph(runs(text, { fontType: 'Monospace' }))],
      },
    ]),
    ...(note ? [paragraph(runs(note, { italic: true }))] : []),
  ];
  const actions = [{ type: 'Action.OpenUrl', title: link.text, url: link.url }];
  const content = {
    type: 'AdaptiveCard',
    version: '1.4',
    body,
    actions,
    msteams: { width: 'Full' },
  };
  return {
    type: 'message',
    attachments: [
      { contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content },
    ],
  };
}

/** A TextBlock or a FactSet would read Markdown, links included. A RichTextBlock reads none. */
function paragraph(inlines: object[], style: object = {}): object {
  return { type: 'RichTextBlock', inlines, ...style };
}

/** A run still expands `{{DATE(…)}}` and `{{TIME(…)}}`, unless it ends between the two braces. */
function runs(text: string, style: object = {}): object[] {
  return text
    .split(/(?<=\{)(?=\{(?:DATE|TIME)\()/)
    .map((part) => ({ type: 'TextRun', text: part, ...style }));
}
