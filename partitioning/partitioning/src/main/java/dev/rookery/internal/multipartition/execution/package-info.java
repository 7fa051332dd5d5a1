/** What the ways of running a multi-partition command share, and Genepi's independent commands. */
@NullMarked
package dev.rookery.internal.multipartition.execution;

import org.jspecify.annotations.NullMarked;
