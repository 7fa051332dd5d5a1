/** Sends, fetches and loads snapshots, block by block. */
@NullMarked
package dev.rookery.internal.snapshot.transfer;

import org.jspecify.annotations.NullMarked;
