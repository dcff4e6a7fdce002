title: Release checks
stop_on_first_failure: true
stages:
  - name: short and safe
    dataset: tickets.csv
    output: output_b
    scorers: [brevity]
    check_injection: true
  - name: on topic
    dataset: tickets.csv
    output: output_b
    scorers: [keywords]
    min_pass_rate: 0.9
  - name: right totals
    dataset: tickets.csv
    output: output_b
    scorers: [numeric]
    min_pass_rate: 0.8
