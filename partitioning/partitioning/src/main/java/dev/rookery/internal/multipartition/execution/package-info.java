/** The parts that all execution modes of multi-partition commands share, and Genepi's independent commands. */
@NullMarked
package dev.rookery.internal.multipartition.execution;

import org.jspecify.annotations.NullMarked;
