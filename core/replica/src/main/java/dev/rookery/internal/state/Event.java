package dev.rookery.internal.state;

import dev.rookery.internal.wire.Bytes;

/** What a command tells the subscribers of a key: the wire name of a type, and an encoded value. */
public record Event(String key, Bytes encoded) {}
