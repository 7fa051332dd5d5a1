/** All that a replica gets from outside. The server and the simulator implement it. */
@NullMarked
package dev.rookery.internal.environment;

import org.jspecify.annotations.NullMarked;
