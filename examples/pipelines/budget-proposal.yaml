# Structured output under a budget rule. A proposal over the budget goes back to its author, and
# nobody is asked about it. One within the budget goes to a person, who may edit it as a form.
name: budget-proposal
variables:
  event: Spring workshop
  budget: 5000
tasks:
  - name: propose
    worker: propose-event
    description: Propose what to buy for the {{event}}, within {{budget}}.
    input: { title: $variables.event }
    outputSchema:
      type: object
      required: [title, items, total]
      additionalProperties: false
      properties:
        title: { type: string }
        total: { type: number, minimum: 0 }
        items:
          type: array
          minItems: 1
          items:
            type: object
            required: [name, cost]
            properties:
              name: { type: string }
              cost: { type: number, minimum: 0 }
    guardrails:
      - check: output.total <= variables.budget
        reason: The total is over the budget.
    humanInput: true
    humanReviewPrompt: Spend this on the {{event}}?
  - name: order
    worker: write-order
    input: { items: $tasks.propose.output.items }
