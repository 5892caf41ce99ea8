# prometheus --config.file=dashboards/prometheus.yml, beside: dayshift run SPEC --metrics-port 9464
global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: dayshift
    static_configs:
      - targets: ["127.0.0.1:9464"]
