// PraisonAI's review call, answered by a person through Countersign.
import { CountersignApprovalManager, reviewTaskOutput, setApprovalManager } from '@countersign/sdk';

setApprovalManager(new CountersignApprovalManager());

const task = { name: 'summary', humanInput: true, humanReviewPrompt: 'Is this summary accurate?' };
const output = 'Refunds rose by 4% in March.';

const { approved, reason } = await reviewTaskOutput(task, output, { timeout: 3600 });
console.log(approved ? output : `Run the task again: ${reason}`);
