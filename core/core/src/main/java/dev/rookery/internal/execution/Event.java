package dev.rookery.internal.execution;

import dev.rookery.internal.bytes.ByteSlice;

/** What a command tells the subscribers of a key: the wire name of a type, and an encoded value. */
public record Event(String key, ByteSlice encoded) {}
