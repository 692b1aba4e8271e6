# The refund reply, drafted by the model that settings.yaml names.
name: refund-reply-by-model
variables:
  order: A-1042
  complaint: The lamp arrived with a cracked shade.
agents:
  drafter:
    model: default
    role: Customer care at a small shop
    instructions: You write short, warm replies to customers, and promise nothing but the refund.
tasks:
  - name: draft
    agent: drafter
    description: |
      Tell the customer that order {{order}} is refunded in full. They wrote:
      {{complaint}}
    expectedOutput: One paragraph of plain text that names the order.
    guardrails:
      - check: text.contains(string(variables.order))
        reason: Name the order by its number.
    humanInput: true
    humanReviewPrompt: Is this reply safe to send?
    maxAttempts: 5
