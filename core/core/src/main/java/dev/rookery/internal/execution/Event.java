package dev.rookery.internal.execution;

import dev.rookery.internal.bytes.ByteSlice;

/** An event that a command emitted for a key's subscribers: the wire name of a type, and an encoded value. */
public record Event(String key, ByteSlice encoded) {}
