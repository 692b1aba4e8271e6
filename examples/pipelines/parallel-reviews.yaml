# Two branches wait for their reviews at the same time. Either may be decided first, and each holds
# up only what depends on it.
name: parallel-reviews
process: workflow
variables:
  feature: saved searches
tasks:
  - name: announcement
    worker: write-announcement
    input: { feature: $variables.feature }
    humanInput: true
    review: { labels: { desk: marketing } }
  - name: terms
    worker: write-terms
    input: { feature: $variables.feature }
    humanInput: true
    review: { labels: { desk: legal } }
  - name: launch-page
    worker: join-texts
    context: [announcement, terms]
