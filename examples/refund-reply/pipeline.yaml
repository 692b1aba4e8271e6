# A reply to a customer, which is not sent until a person has approved it. Each rejection runs the
# drafter again with the reviewer's reason. worker.mjs, beside this file, serves both tasks.
name: refund-reply
variables:
  order: A-1042
  amount: €48.00
tasks:
  - name: draft
    worker: draft-refund-reply
    description: >-
      Draft a refund reply for order {{order}}. The drafter is a short script, not a model. Reject
      with a reason such as "apologise", "shorter", "more formal", "3 days" or "add a 10% voucher",
      and it redrafts. Any other reason it adds to the reply, word for word.
    expectedOutput: A short, polite reply that names the order and the amount.
    input: { order: $variables.order, amount: $variables.amount }
    guardrails:
      - check: text.contains(string(variables.order))
        reason: The reply must name the order.
    humanInput: true
    humanReviewPrompt: Is this reply safe to send?
    maxAttempts: 5
  - name: send
    worker: send-refund-reply
    input: { body: $tasks.draft.output }
