/** A partition's part in a backup or a restore. For the event loop only. */
@NullMarked
package dev.rookery.internal.backup;

import org.jspecify.annotations.NullMarked;
