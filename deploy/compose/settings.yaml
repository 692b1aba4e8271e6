publicUrl: http://localhost:8080
principals:
  - { id: requester, kind: service, token: '${REQUESTER_TOKEN}', roles: { default: [requester] } }
  - { id: reviewer, token: '${REVIEWER_TOKEN}', roles: { default: [reviewer, auditor] } }
keys:
  receipt: /run/countersign/keys/receipt.pem
  audit: /run/countersign/keys/audit.pem
  session: /run/countersign/keys/session.key
