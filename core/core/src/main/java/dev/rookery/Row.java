package dev.rookery;

/** A row of a {@link Table} with its name. To change the value, use {@link Rows#write} or {@link Rows#put}. */
public record Row<N, R>(N name, R value) {}
