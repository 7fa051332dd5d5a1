global:
  scrape_interval: 5s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: rookery
    static_configs:
      - targets: ["p0r0:9400", "p0r1:9400", "p0r2:9400"]
