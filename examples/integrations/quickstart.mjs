import { Countersign, verifyReceipt } from '@countersign/sdk';

const draft = 'We have refunded order A-1042 in full.'; // what your agent wrote
const { content, receipt } = await new Countersign().review({ name: 'reply', content: draft });
await verifyReceipt(receipt, content); // throws unless a person approved exactly this
console.log(content); // the draft, or the reviewer's edit of it
