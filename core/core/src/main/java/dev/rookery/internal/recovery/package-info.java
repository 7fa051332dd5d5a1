/** Gets a cluster back from the data directories that are left, by replaying them offline into a backup. */
@NullMarked
package dev.rookery.internal.recovery;

import org.jspecify.annotations.NullMarked;
