# Three replicas, Prometheus and Grafana on one machine, to try them out. Grafana is at http://127.0.0.1:3000.
name: rookery

x-node: &node
  image: rookery
  build: {context: ../.., dockerfile: deploy/Dockerfile}
  mem_limit: 1g
  restart: on-failure
  configs:
    - {source: cluster, target: /etc/rookery/cluster.yaml}
  entrypoint: [rookery, server, --config, /etc/rookery/cluster.yaml, --metrics-port, "9400", --metrics-bind, 0.0.0.0]

services:
  p0r0:
    <<: *node
    command: [--node, p0r0]
    volumes: ["p0r0:/var/lib/rookery"]
  p0r1:
    <<: *node
    command: [--node, p0r1]
    volumes: ["p0r1:/var/lib/rookery"]
  p0r2:
    <<: *node
    command: [--node, p0r2]
    volumes: ["p0r2:/var/lib/rookery"]
  prometheus:
    image: prom/prometheus:v3.5.0
    volumes: ["./prometheus.yaml:/etc/prometheus/prometheus.yml:ro", "../alerts.yaml:/etc/prometheus/alerts.yaml:ro"]
  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/rookery.json
    volumes:
      - ./datasource.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro
      - ../dashboard.json:/etc/grafana/rookery.json:ro

configs:
  cluster: {file: ./cluster.yaml}

volumes:
  p0r0:
  p0r1:
  p0r2:
