/** A service's commands, failures, objects and types as JSON, for the command and the HTTP gateway. It does no I/O. */
@NullMarked
package dev.rookery.internal.json;

import org.jspecify.annotations.NullMarked;
