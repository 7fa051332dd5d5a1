/** The seam between a replica and the consensus engine that orders its log. It touches nothing else of Rookery. */
@NullMarked
package dev.rookery.internal.consensus;

import org.jspecify.annotations.NullMarked;
