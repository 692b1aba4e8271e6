import { Module } from '@nestjs/common';
import { Channels } from './channels/channels';
import { ChannelsController } from './channels/channels.controller';
import { DeliveriesController } from './deliveries/deliveries.controller';
import { DeliveryStore } from './deliveries/delivery-store';
import { Recovery } from './deliveries/recovery';
import { Gate } from './gate';
import { SlackInteractions } from './slack/interactions';
import { SlackApps } from './slack/slack-apps';
import { SlackController } from './slack/slack.controller';

@Module({
  controllers: [DeliveriesController, ChannelsController, SlackController],
  providers: [Gate, DeliveryStore, Channels, Recovery, SlackInteractions, SlackApps],
})
export class NotifierModule {}
