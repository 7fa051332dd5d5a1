package dev.rookery.internal.consensus;

/**
 * One replica of a group.
 *
 * @param incarnation a random number, drawn when the replica's data directory is created. A replica that has lost its
 *     log and its votes is therefore a new member, which counts in no quorum until the group has added it. An in-memory
 *     engine ignores this number.
 * @param port the replica's own port, which the engine only passes on
 */
public record Member(int replica, long incarnation, String host, int port, int enginePort) {}
