import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';

const SMTP_ACCOUNT = { user: 'countersign', password: 'smtp-account-password' };

/** A real SMTP server on loopback. It wants a sign-in, and offers no TLS unless told to. */
export async function startMailServer(options: object = {}) {
  /** Parsed mails, each with the recipients of its envelope as `envelopeTo`. */
  const mails: any[] = [];
  /** Addresses to refuse, with the code. */
  const refused = new Map<string, number>();
  const failure = (responseCode: number, text: string) =>
    Object.assign(new Error(text), { responseCode });

  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth({ username, password }, _session, done) {
      const isRight = username === SMTP_ACCOUNT.user && password === SMTP_ACCOUNT.password;
      done(isRight ? null : failure(535, `Wrong password ${password}`), { user: username });
    },
    onRcptTo({ address }, _session, done) {
      const code = refused.get(address);
      done(code ? failure(code, `No mail for ${address}`) : null);
    },
    onData(stream, { envelope }, done) {
      const envelopeTo = envelope.rcptTo.map(({ address }) => address);
      simpleParser(stream).then((mail) => done(void mails.push({ ...mail, envelopeTo })), done);
    },
    ...options,
  }).on('error', () => undefined);
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    smtp: {
      host: '127.0.0.1',
      port: server.server.address().port,
      tls: 'none' as const,
      ...SMTP_ACCOUNT,
    },
    mails,
    refused,
    mailsAbout: (id: string) => mails.filter(({ text }) => text.includes(`/${id}\n`)),
    close: () => new Promise((closed) => server.close(closed)),
  };
}

/** A server that takes the connection and then drips a greeting which never ends. */
export async function startHangingMailServer() {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    const drip = setInterval(() => socket.write('220-wait\r\n'), 50);
    sockets.add(socket.resume().on('error', () => undefined));
    socket.on('close', () => {
      clearInterval(drip);
      sockets.delete(socket);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    smtp: { host: '127.0.0.1', port: (server.address() as AddressInfo).port, tls: 'none' as const },
    sockets,
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}
