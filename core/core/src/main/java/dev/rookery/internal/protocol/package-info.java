/** The bytes that clients and replicas exchange, and their limits. It does no I/O, and never decodes a user's type. */
@NullMarked
package dev.rookery.internal.protocol;

import org.jspecify.annotations.NullMarked;
