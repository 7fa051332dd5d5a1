package dev.rookery.internal.consensus;

/**
 * One replica of a group whose members can change.
 *
 * @param incarnation drawn when its directory is made. A replica that has lost its log and its votes is therefore
 *     another member, which counts in no quorum until the group has taken it in.
 * @param port its host's, which the engine only passes on
 */
public record Member(int replica, long incarnation, String host, int port, int enginePort) {}
