import { Module } from '@nestjs/common';
import { Checkpointer } from './checkpoints/checkpointer';
import { ProofsController } from './checkpoints/proofs.controller';
import { EntriesController } from './entries/entries.controller';
import { Reasons } from './entries/reasons';
import { Watchers } from './entries/watchers';
import { ExportController } from './export/export.controller';
import { AuditLog } from './log/audit-log';
import { Recorder } from './recording/recorder';
import { RecorderController } from './recording/recorder.controller';

@Module({
  controllers: [RecorderController, EntriesController, ExportController, ProofsController],
  providers: [AuditLog, Checkpointer, Reasons, Recorder, Watchers],
})
export class AuditModule {}
