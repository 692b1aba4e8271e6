import type { Message } from '../messages/message';

export interface MailBody {
  subject: string;
  text: string;
  html: string;
}

export function mailOf(message: Message): MailBody {
  // A mail reader would decode "=?utf-8?…?=" into characters that were never marked.
  const subject = message.headline.replaceAll('=?', '= ?');
  return { subject, text: textOf(message), html: htmlOf(message) };
}

/** Our link comes first and every quoted line is prefixed, so no quote can pose as the link. */
function textOf({ headline, facts, quotes, note, link }: Message): string {
  return [
    headline,
    `${link.text}: ${link.url}`,
    facts.map(([name, value]) => `${name}: ${value}`).join('\n'),
    ...quotes.map(({ title, text }) => `${title}:\n> ${text.split(/\r?\n/).join('\n> ')}`),
    ...(note ? [note] : []),
  ].join('\n\n');
}

const escaped = (text: string): string =>
  text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const STYLES = {
  body: 'font:15px/1.5 system-ui,sans-serif;max-width:680px;margin:0 auto;padding:16px',
  button:
    'display:inline-block;padding:10px 18px;border-radius:6px;background:#1d4ed8;color:#fff;text-decoration:none',
  name: 'text-align:left;font-weight:normal;color:#666;padding:0 16px 0 0',
  quote:
    'white-space:pre-wrap;overflow-wrap:anywhere;margin:0;padding:12px;border:1px solid #ccc;border-radius:6px',
};

function htmlOf({ headline, facts, quotes, note, link }: Message): string {
  const rows = facts.map(
    ([name, value]) =>
      `<tr><th scope="row" style="${STYLES.name}">${escaped(name)}</th><td>${escaped(value)}</td></tr>`,
  );
  return [
    `<!doctype html><html lang="en"><body style="${STYLES.body}">`,
    `<h1 style="font-size:20px">${escaped(headline)}</h1>`,
    `<p><a href="${escaped(link.url)}" style="${STYLES.button}">${escaped(link.text)}</a></p>`,
    `<table>${rows.join('')}</table>`,
    ...quotes.map(
      ({ title, text }) =>
        `<h2 style="font-size:15px">${escaped(title)}</h2><pre style="${STYLES.quote}">\n${escaped(text)}</pre>`,
    ),
    ...(note ? [`<p>${escaped(note)}</p>`] : []),
    '</body></html>',
  ].join('\n');
}
