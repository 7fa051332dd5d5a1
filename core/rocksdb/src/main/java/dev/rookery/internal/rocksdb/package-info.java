/**
 * The disk store: a write-back cache on the heap in front of RocksDB. It knows entries of bytes, and nothing of objects,
 * logs or replicas.
 */
@NullMarked
package dev.rookery.internal.rocksdb;

import org.jspecify.annotations.NullMarked;
