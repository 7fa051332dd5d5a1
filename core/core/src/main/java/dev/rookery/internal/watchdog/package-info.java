/** Notices from other threads that a replica's event loop or disk hangs, or that it cannot join, and says so. */
@NullMarked
package dev.rookery.internal.watchdog;

import org.jspecify.annotations.NullMarked;
