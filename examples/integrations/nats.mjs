// Request and wait over NATS. The broker queues the request, so the gate may be down for now.
import { verifyReceipt } from '@countersign/sdk';
import { NatsCountersign } from '@countersign/sdk/nats';
import { connect } from 'nats';

const { NATS_URL = 'nats://127.0.0.1:4222', COUNTERSIGN_REQUESTER = 'requester' } = process.env;

const connection = await connect({ servers: NATS_URL, maxReconnectAttempts: -1 });
try {
  const countersign = new NatsCountersign({ connection, requester: COUNTERSIGN_REQUESTER });
  const { id, content, receipt } = await countersign.review({
    name: 'refund',
    content: { order: 'A-1042', amount: 120 },
  });
  await verifyReceipt(receipt, content, { id });
  console.log(`Refunding ${content.amount} for ${content.order}`);
} finally {
  await connection.close();
}
