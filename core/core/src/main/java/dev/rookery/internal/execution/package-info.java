/** A partition's objects, and how a service's handlers reach them. It knows nothing of logs or connections. */
@NullMarked
package dev.rookery.internal.execution;

import org.jspecify.annotations.NullMarked;
