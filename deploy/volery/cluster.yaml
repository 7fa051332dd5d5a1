version: 1
name: volery
app: volery
engine: raft
data: /var/lib/rookery
# Room for ZooKeeper's largest request.
max-command-size: 2MiB

# The nodes publish only their gateways' ports, and those only on the host's loopback.
allow-plaintext: true
nodes:
  p0r0: {host: p0r0, port: 7400, engine-port: 7401}
  p0r1: {host: p0r1, port: 7400, engine-port: 7401}
  p0r2: {host: p0r2, port: 7400, engine-port: 7401}
