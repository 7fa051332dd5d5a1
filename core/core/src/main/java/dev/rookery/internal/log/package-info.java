/** The entries and records of a partition's log, and the small tables that follow from its control records. */
@NullMarked
package dev.rookery.internal.log;

import org.jspecify.annotations.NullMarked;
