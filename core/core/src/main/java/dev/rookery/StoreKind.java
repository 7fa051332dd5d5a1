package dev.rookery;

/** Where a replica keeps its objects. Each replica chooses for itself, and may change its choice at a restart. */
public enum StoreKind {
    /** On the heap, which must hold them all. */
    MEMORY,
    /** In RocksDB, with a cache on the heap. Servers need the dependency {@code dev.rookery:rookery-rocksdb}. */
    DISK
}
