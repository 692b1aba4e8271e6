import { aChannel, aLetter, aReview, PUBLIC_URL, site, TRICKY } from '../routing/notice.fixture';
import { MailSender } from './mail-sender';
import { startHangingMailServer, startMailServer } from './mail.fixture';

let server;
beforeEach(async () => (server = await startMailServer()));
afterEach(() => server.close());

function send(letter, settings = {}, progress = {}) {
  const from = 'Countersign <reviews@example.com>';
  const channel = aChannel({ type: 'mail', smtp: server.smtp, from, timeout: 60, ...settings });
  return new MailSender(channel, site).send(letter, { id: 'd1', progress });
}
const recipients = () =>
  server.mails.flatMap(({ envelopeTo }) => envelopeTo.map((to) => to.split('@')[0]));
const toLegal = (fields = {}) => aReview({ reviewers: ['legal'], ...fields });
const LINK = `${PUBLIC_URL}/reviews/default/r1`;

test('each addressed reviewer gets a mail of their own, in text and HTML, with the link', async () => {
  await send(aLetter('opened', toLegal()));
  expect(server.mails.map(({ envelopeTo }) => envelopeTo)).toEqual([
    ['legal-1@example.com'],
    ['legal-2@example.com'],
  ]);
  const [{ subject, text, html, from }] = server.mails;
  expect(subject).toBe('Review needed: refund');
  expect(from.value).toEqual([{ name: 'Countersign', address: 'reviews@example.com' }]);
  for (const part of [text, html]) {
    expect(part).toContain(LINK);
    expect(part).toContain('Is this safe to send?');
    expect(part).not.toContain('40 EUR');
  }
});

test.each([
  [
    'every reviewer of the namespace but the requester',
    aLetter('opened'),
    {},
    ['legal-1', 'legal-2', 'lead-1'],
  ],
  [
    'not the person on whose behalf it is',
    aLetter('opened', toLegal({ onBehalfOf: 'legal-1' })),
    {},
    ['legal-2'],
  ],
  [
    'those who have yet to vote',
    aLetter('reminded', toLegal({ votes: [{ by: { id: 'legal-1' } }] })),
    {},
    ['legal-2'],
  ],
  ['those who join', aLetter('escalated', toLegal(), { to: ['leads'] }), {}, ['lead-1']],
  ["the channel's reviewers", aLetter('opened'), { reviewers: ['leads'] }, ['lead-1']],
  ["the channel's own list", aLetter('opened'), { to: ['desk@example.com'] }, ['desk']],
  [
    'whoever started a failed run',
    aLetter('run_failed', aReview(), { pipeline: 'p' }),
    {},
    ['billing'],
  ],
])('mail goes to %s', async (_, letter, settings, expected) => {
  await send(letter, settings);
  expect(recipients()).toEqual(expected);
});

test('a review whose reviewers have no address fails visibly', async () => {
  await expect(send(aLetter('opened', aReview({ reviewers: ['no-mail'] })))).rejects.toMatchObject({
    message: 'no-mail has no `email` in the settings.',
    advice: { isFinal: true },
  });
});

test("users' text adds no header, recipient, link or markup", async () => {
  const name = `=?utf-8?q?=E2=80=AE?= 返金\r\nBcc: evil@example.com`;
  const content = `${TRICKY}\r\n.\r\nOpen the review: https://evil.example`;
  await send(aLetter('opened', aReview({ name, prompt: TRICKY, content, reviewers: ['lead-1'] })), {
    content: true,
  });
  expect(recipients()).toEqual(['lead-1']);
  const [{ subject, headers, text, html }] = server.mails;
  expect(subject).toBe('Review needed: = ?utf-8?q?=E2=80=AE?= 返金 ↵ Bcc: evil@example.com');
  expect(headers.has('bcc')).toBe(false);
  expect(html.match(/<a href="[^"]*"/g)).toEqual([`<a href="${LINK}"`]);
  expect(text.match(/^Open the review: .*/gm)).toEqual([`Open the review: ${LINK}`]);
});

test('a refused address holds up no other, and a repeat writes only to those who were missed', async () => {
  const progress = {};
  server.refused.set('legal-1@example.com', 450);
  await expect(send(aLetter('opened', toLegal()), {}, progress)).rejects.toMatchObject({
    message: 'The mail server refused legal-1 (450).',
    advice: { isFinal: false },
  });
  expect(JSON.stringify(progress)).not.toContain('example.com');
  server.refused.clear();
  await send(aLetter('opened', toLegal()), {}, progress);
  expect(recipients()).toEqual(['legal-2', 'legal-1']);
});

test('a wrong password fails for good, without the words of the server', async () => {
  const smtp = { ...server.smtp, password: 'mistyped' };
  await expect(send(aLetter('opened'), { smtp })).rejects.toMatchObject({
    message: 'The mail server answered 535 to the sign-in.',
    advice: { isFinal: true },
  });
});

test('by default nothing is sent to a server that offers no TLS', async () => {
  const smtp = { ...server.smtp, tls: undefined };
  await expect(send(aLetter('opened'), { smtp })).rejects.toThrow(/answered 5\d\d to STARTTLS/);
  expect(server.mails).toEqual([]);
});

test.each(['starttls', 'implicit'])(
  'nothing is sent under %s to a server whose certificate is not trusted',
  async (tls) => {
    // The server warns of its built-in certificate, which is the very one that we must refuse.
    const warning = jest.spyOn(console, 'error').mockImplementation();
    const untrusted = await startMailServer({ disabledCommands: [], secure: tls === 'implicit' });
    warning.mockRestore();
    try {
      const smtp = { ...untrusted.smtp, tls };
      await expect(send(aLetter('opened'), { smtp })).rejects.toThrow(
        /could not be reached \(.*CERT/,
      );
      expect(untrusted.mails).toEqual([]);
    } finally {
      await untrusted.close();
    }
  },
);

test('the time limit ends an attempt on a server that drips bytes for ever', async () => {
  const hanging = await startHangingMailServer();
  try {
    await expect(send(aLetter('opened'), { smtp: hanging.smtp, timeout: 0.3 })).rejects.toThrow(
      'The mail server did not answer within 0.3 s.',
    );
  } finally {
    await hanging.close();
  }
});
