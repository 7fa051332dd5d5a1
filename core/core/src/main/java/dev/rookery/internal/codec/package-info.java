/** Turns users' commands, results and objects into bytes and back. No other package of the runtime touches Jackson. */
@NullMarked
package dev.rookery.internal.codec;

import org.jspecify.annotations.NullMarked;
