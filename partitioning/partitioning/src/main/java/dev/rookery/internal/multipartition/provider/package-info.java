/** The entry point that a replica finds on the class path. */
@NullMarked
package dev.rookery.internal.multipartition.provider;

import org.jspecify.annotations.NullMarked;
