/**
 * Turns users' commands, results and objects into bytes and back, with one codec for each declared type. It uses
 * Jackson only to resolve generic types, and to read some bytes of the first release. No other package of the runtime
 * touches Jackson.
 */
@NullMarked
package dev.rookery.internal.codec;

import org.jspecify.annotations.NullMarked;
