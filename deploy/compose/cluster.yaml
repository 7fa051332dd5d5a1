version: 1
name: compose
app: kv
engine: raft
data: /var/lib/rookery

# The nodes publish no port, so only the containers of this project and their host reach them.
allow-plaintext: true
nodes:
  p0r0: {host: p0r0, port: 7400, engine-port: 7401}
  p0r1: {host: p0r1, port: 7400, engine-port: 7401}
  p0r2: {host: p0r2, port: 7400, engine-port: 7401}
