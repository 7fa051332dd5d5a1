/** One replica's copy of all that its partition's log determines. */
@NullMarked
package dev.rookery.internal.state;

import org.jspecify.annotations.NullMarked;
