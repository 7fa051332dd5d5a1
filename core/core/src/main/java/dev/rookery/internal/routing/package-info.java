/** The interfaces between a replica and the multi-partition protocol, which is in another artifact. */
@NullMarked
package dev.rookery.internal.routing;

import org.jspecify.annotations.NullMarked;
