/** ZooKeeper's client protocol: its numbers, its requests and their encoding. It knows nothing of Rookery. */
@NullMarked
package dev.rookery.internal.volery.wire;

import org.jspecify.annotations.NullMarked;
