/** Writes a backup of a running cluster, and loads one into an empty cluster. */
@NullMarked
package dev.rookery.internal.admin.backup;

import org.jspecify.annotations.NullMarked;
