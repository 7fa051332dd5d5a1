package dev.rookery.benchmarks.scaleout;

/**
 * What real partitions took for a command that blocks. Both latencies are medians on an idle cluster, as the client
 * sees them, and include the command's own time.
 *
 * @param workerMicros how long one command occupies a worker: the inverse of one partition's throughput
 * @param twoPartitionMicros of an ordinary command, which each of its two partitions runs in full
 */
record Costs(double workerMicros, double singlePartitionMicros, double twoPartitionMicros) {}
