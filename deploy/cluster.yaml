# Two partitions of three replicas on three hosts. Each host runs one replica of each partition,
# so the cluster survives the loss of any one host. Put in your own name and addresses.
version: 1
name: example
app: kv

# Each node keeps its log and snapshots in a directory of its name under this one.
engine: raft
data: /var/lib/rookery
scheduler: auto

# For commands that span partitions; docs/settings.md has the other choices. The same on every host.
ordering: timestamps
settling: delayed-reply
caching: off

# Links are neither encrypted nor authenticated, so these must be addresses of a private network.
nodes:
  p0r0: {host: 192.0.2.1, port: 7400, engine-port: 7401}
  p0r1: {host: 192.0.2.2, port: 7400, engine-port: 7401}
  p0r2: {host: 192.0.2.3, port: 7400, engine-port: 7401}
  p1r0: {host: 192.0.2.1, port: 7402, engine-port: 7403}
  p1r1: {host: 192.0.2.2, port: 7402, engine-port: 7403}
  p1r2: {host: 192.0.2.3, port: 7402, engine-port: 7403}
