# Three replicas of Volery, each with a gateway. The connect string is 127.0.0.1:2181,127.0.0.1:2182,127.0.0.1:2183.
name: volery

x-node: &node
  image: rookery
  build: {context: ../.., dockerfile: deploy/Dockerfile}
  mem_limit: 1g
  restart: on-failure
  configs:
    - {source: cluster, target: /etc/rookery/cluster.yaml}
  entrypoint: [rookery, server, --config, /etc/rookery/cluster.yaml, --volery-port, "2181", --bind, 0.0.0.0]

services:
  p0r0:
    <<: *node
    command: [--node, p0r0]
    ports: ["127.0.0.1:2181:2181"]
    volumes: ["p0r0:/var/lib/rookery"]
  p0r1:
    <<: *node
    command: [--node, p0r1]
    ports: ["127.0.0.1:2182:2181"]
    volumes: ["p0r1:/var/lib/rookery"]
  p0r2:
    <<: *node
    command: [--node, p0r2]
    ports: ["127.0.0.1:2183:2181"]
    volumes: ["p0r2:/var/lib/rookery"]

configs:
  cluster: {file: ./cluster.yaml}

volumes:
  p0r0:
  p0r1:
  p0r2:
