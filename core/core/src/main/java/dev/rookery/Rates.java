package dev.rookery;

/**
 * A replica's work in the last few seconds, in commands a second.
 *
 * @param commands all that it took part in
 * @param coordinated those that its partition answered; each command has one such partition
 * @param multiPartition those among the coordinated that had other partitions too
 */
public record Rates(double commands, double coordinated, double multiPartition) {}
