# A person reads a draft and picks a branch. If nobody answers within the hour, it is discarded.
name: publish-or-discard
variables:
  feature: saved searches
tasks:
  - name: draft
    worker: write-announcement
    input: { feature: $variables.feature }
  - name: decide
    context: [draft]
    ask:
      prompt: Publish this announcement of {{feature}}?
      choices: [yes, no]
      timeout: 1h
      fallback: no
      memoryKey: publish
  - name: publish
    context: [decide]
    when: memory.human_input.publish == "yes"
    worker: file-post
    input: { folder: published, post: $tasks.draft.output }
  - name: discard
    context: [decide]
    when: memory.human_input.publish != "yes"
    worker: file-post
    input: { folder: discarded, post: $tasks.draft.output }
