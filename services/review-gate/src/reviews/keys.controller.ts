import { ReceiptKeySet } from '@countersign/contracts';
import { Operation, Public } from '@countersign/platform';
import { Controller, Get, Header } from '@nestjs/common';
import { Notary } from './notary';

@Controller('.well-known')
export class KeysController {
  constructor(private readonly notary: Notary) {}

  @Get('jwks.json')
  @Public()
  @Header('cache-control', 'public, max-age=60')
  @Operation('The keys that sign receipts, retired ones too', { 200: ReceiptKeySet })
  keys(): ReceiptKeySet {
    return this.notary.keySet;
  }
}
