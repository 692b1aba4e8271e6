import type { Channel } from '../channels/channel';
import { Pacer } from '../channels/pacer';
import { postJson } from '../channels/post-json';
import { messageOf, type Letter, type Sender, type Site, type Test } from '../channels/sender';
import { testMessage } from '../messages/message';
import { cardBody } from './card';

export class TeamsSender implements Sender {
  /** Teams throttles above four requests a second. */
  private readonly pacer = new Pacer(300);

  constructor(
    private readonly channel: Channel<'teams'>,
    private readonly site: Site,
  ) {}

  send(letter: Letter): Promise<void> {
    const { publicUrl } = this.site;
    const { content } = this.channel;
    return this.post(cardBody((bytes) => messageOf(letter, { publicUrl, content, bytes })));
  }

  test({ by }: Test): Promise<void> {
    return this.post(cardBody(() => testMessage(this.channel.name, by, this.site.publicUrl)));
  }

  private async post(body: string): Promise<void> {
    await this.pacer.turn();
    await postJson({
      peer: 'Teams',
      url: this.channel.url,
      body,
      headers: { 'content-type': 'application/json' },
      timeoutMs: this.channel.timeoutMs,
      finalStatuses: [400, 401, 403, 404, 410, 413],
    });
  }
}
