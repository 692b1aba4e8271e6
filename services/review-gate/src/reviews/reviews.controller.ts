import {
  CancelRequest,
  ClaimRequest,
  CommentRequest,
  DecisionRequest,
  Key,
  ReassignRequest,
  Review,
  ReviewRequest,
  WaitQuery,
  type Caller,
} from '@countersign/contracts';
import { Closing, CurrentCaller, Operation, Traceparent } from '@countersign/platform';
import { Body, Controller, Delete, Get, HttpCode, Param, Post, Query, Res } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { viewOf } from '../rules/view';
import { Desk } from './desk';
import { idForKey, Intake } from './intake';

@Controller('v1/reviews')
export class ReviewsController {
  constructor(
    private readonly intake: Intake,
    private readonly desk: Desk,
  ) {}

  @Post()
  @Operation('Open a review; 200 if the same request opened it before', {
    200: Review,
    201: Review,
  })
  @ApiHeader({ name: 'Idempotency-Key', description: 'Any text, in place of `id`.' })
  async open(
    @CurrentCaller() who: Caller,
    @Body() request: ReviewRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
    @Traceparent() traceparent?: string,
  ): Promise<Review> {
    const key = reply.request.headers['idempotency-key'];
    const id = key ? idForKey(who, String(key)) : undefined;
    const { review, isNew } = await this.intake.open(who, { request, id }, traceparent);
    const view = viewOf(review, who, Date.now());
    void reply
      .status(isNew ? 201 : 200)
      .header('location', `/v1/reviews/${view.namespace}/${view.id}`);
    return view;
  }

  @Get(':namespace/:id')
  @Operation('Read a review, or wait for it to close', { 200: Review })
  read(
    @CurrentCaller() who: Caller,
    @Param() key: Key,
    @Query() { wait }: WaitQuery,
    @Closing() signal: AbortSignal,
  ): Promise<Review> {
    return this.desk.read({ who, key }, wait ? { ms: wait * 1000, signal } : undefined);
  }

  @Post(':namespace/:id/decision')
  @HttpCode(200)
  @Operation('Approve, reject, edit or answer', { 200: Review })
  decide(
    @CurrentCaller() who: Caller,
    @Param() key: Key,
    @Body() decision: DecisionRequest,
    @Traceparent() traceparent?: string,
  ): Promise<Review> {
    return this.desk.decide({ who, key, traceparent }, decision);
  }

  @Post(':namespace/:id/cancel')
  @HttpCode(200)
  @Operation('Cancel a review', { 200: Review })
  cancel(
    @CurrentCaller() who: Caller,
    @Param() key: Key,
    @Body() request: CancelRequest,
    @Traceparent() traceparent?: string,
  ): Promise<Review> {
    return this.desk.cancel({ who, key, traceparent }, request);
  }

  @Post(':namespace/:id/claim')
  @HttpCode(200)
  @Operation('Claim a review, or renew the claim', { 200: Review })
  claim(
    @CurrentCaller() who: Caller,
    @Param() key: Key,
    @Body() request: ClaimRequest,
  ): Promise<Review> {
    return this.desk.claim({ who, key }, request);
  }

  @Delete(':namespace/:id/claim')
  @Operation('End a claim', { 200: Review })
  unclaim(@CurrentCaller() who: Caller, @Param() key: Key): Promise<Review> {
    return this.desk.unclaim({ who, key });
  }

  @Post(':namespace/:id/comments')
  @HttpCode(200)
  @Operation('Comment on a review', { 200: Review })
  comment(
    @CurrentCaller() who: Caller,
    @Param() key: Key,
    @Body() request: CommentRequest,
  ): Promise<Review> {
    return this.desk.comment({ who, key }, request);
  }

  @Post(':namespace/:id/reassign')
  @HttpCode(200)
  @Operation('Address a review to other reviewers', { 200: Review })
  reassign(
    @CurrentCaller() who: Caller,
    @Param() key: Key,
    @Body() request: ReassignRequest,
  ): Promise<Review> {
    return this.desk.reassign({ who, key }, request);
  }
}
