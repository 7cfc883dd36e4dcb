# recourse check-config docs/examples/recourse.yaml
destinations:
  desk: {type: webhook, url: "https://desk.example.com/hook", secret: "${DESK_SECRET}"}
  chat: {type: slack, url: "${SLACK_WEBHOOK_URL}"}
  pager: {type: pagerduty, routing_key: "${PAGERDUTY_ROUTING_KEY}"}

routes: # the first match wins
  - match: {tenant: "test-*"}
    to: []
  - match: {severity: high}
    to: [pager, chat]
  - match: {reason: [verify_first, irreversible]}
    to: [desk]
    unacknowledged: [{after: 4h, to: [chat]}]
  - match: {severity: low}
    to: [chat]
    min_occurrences: 10
    for: 5m
  - to: [chat]
    unacknowledged: [{after: 30m, to: [pager]}]
