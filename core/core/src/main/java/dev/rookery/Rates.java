package dev.rookery;

/**
 * A replica's throughput over the last few seconds, in commands per second.
 *
 * @param commands all commands that the replica took part in
 * @param coordinated the commands that its partition coordinated and answered; each command has one coordinator
 * @param multiPartition the coordinated commands that involved other partitions too
 */
public record Rates(double commands, double coordinated, double multiPartition) {}
