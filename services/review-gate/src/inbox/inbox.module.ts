import fastifyStatic from '@fastify/static';
import { Module, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyAdapter } from '@nestjs/platform-fastify';
import { INBOX_DIR, InboxController } from './inbox.controller';

/** Serves the files of the web inbox. They hold no data, so they need no token. */
@Module({ controllers: [InboxController] })
export class InboxModule implements OnModuleInit {
  constructor(private readonly host: HttpAdapterHost<FastifyAdapter>) {}

  onModuleInit(): void {
    // Only for `reply.sendFile`: the routes, and with them the headers, are the controller's.
    const options = { root: INBOX_DIR, serve: false, preCompressed: true, cacheControl: false };
    this.host.httpAdapter.getInstance().register(fastifyStatic, options);
  }
}
