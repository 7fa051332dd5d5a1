/**
 * Hands sequenced commands to the scheduler as tasks, and retires them. Only tasks and their context run on workers.
 */
@NullMarked
package dev.rookery.internal.dispatch;

import org.jspecify.annotations.NullMarked;
