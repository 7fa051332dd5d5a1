package dev.rookery.internal.crossing;

/** Where an object is, or would be. */
record Place(String key, String name) {}
