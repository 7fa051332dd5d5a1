/** A replica's Micrometer meters. */
@NullMarked
package dev.rookery.internal.metrics;

import org.jspecify.annotations.NullMarked;
