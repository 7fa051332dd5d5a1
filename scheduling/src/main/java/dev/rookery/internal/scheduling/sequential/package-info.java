/** Sequential execution on one worker. It uses only {@code early}, of which it is a special case. */
@NullMarked
package dev.rookery.internal.scheduling.sequential;

import org.jspecify.annotations.NullMarked;
