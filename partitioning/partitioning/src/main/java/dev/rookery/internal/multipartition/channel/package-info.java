/** Reliable channels between partitions. A sender keeps each message until the receiver's log holds it. */
@NullMarked
package dev.rookery.internal.multipartition.channel;

import org.jspecify.annotations.NullMarked;
