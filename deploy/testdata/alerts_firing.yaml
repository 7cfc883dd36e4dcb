rule_files: [../alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="recourse"}', values: "1x9 0x9"}
      - {series: 'recourse_http_requests_total{route="/v1/interpret", status="200"}', values: "0+100x19"}
      - {series: 'recourse_http_requests_total{route="/v1/interpret", status="503"}', values: "0+1x9 100+100x9"}
      - {series: 'recourse_delivery_oldest_pending_seconds{destination="pager"}', values: "0x9 400x9"}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertstate="firing"})', eval_time: 8m, exp_samples: []}
      - expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="RecourseDown"}', value: 1}
          - {labels: '{alertname="RecourseNotRecording"}', value: 1}
          - {labels: '{alertname="RecourseTicketsLate"}', value: 1}
