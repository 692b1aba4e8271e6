import { Bus } from '@countersign/bus';
import {
  STREAMS,
  subjects,
  type AuditRecord,
  type AuditView,
  type ReviewDecided,
} from '@countersign/contracts';
import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { StoredEntry } from '../log/log-tables';
import { reasonDigestOf } from '../recording/record';

/** A closing event may carry 256 KiB of content, which is read only to be dropped. */
const READS_IN_FLIGHT = 16;

/** Reads reasons from the review each time and keeps no copy, so retention removes them here too. */
@Injectable()
export class Reasons {
  constructor(private readonly bus: Bus) {}

  viewsOf(entries: StoredEntry[]): Promise<AuditView[]> {
    return pLimit(READS_IN_FLIGHT).map(entries, async ({ index, leaf }) => {
      const record = JSON.parse(leaf) as AuditRecord;
      return { index, ...record, ...(await this.reasonsOf(record)) };
    });
  }

  private async reasonsOf(record: AuditRecord): Promise<Pick<AuditView, 'reason' | 'voteReasons'>> {
    const hasVoteReasons = record.votes.some(({ reasonDigest }) => reasonDigest);
    if (!record.reasonDigest && !hasVoteReasons) return {};
    const closing = await this.bus.last<{ type: 'decided'; data: ReviewDecided }>(
      STREAMS.reviews,
      subjects.review(record.namespace, record.id, 'decided'),
    );
    if (!closing) return {};

    const { decision, votes } = closing.data;
    const voteReasons = record.votes.map((vote, at) => attested(vote, votes[at]?.reason) ?? '');
    return {
      reason: attested(record, decision.reason),
      voteReasons: hasVoteReasons ? voteReasons : undefined,
    };
  }
}

/** The review is not under the log's protection, so only a text with the logged digest is shown. */
function attested(logged: { reasonDigest?: string }, text: string | undefined): string | undefined {
  return text && reasonDigestOf(text) === logged.reasonDigest ? text : undefined;
}
