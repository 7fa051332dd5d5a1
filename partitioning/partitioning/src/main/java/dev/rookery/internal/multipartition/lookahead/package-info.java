/**
 * Fetches many objects of other partitions in few round trips. A run that lacks an object goes on with guesses, and
 * the owners then send all that it has asked for, with the rows nearby. Only a task's worker uses these classes.
 */
@NullMarked
package dev.rookery.internal.multipartition.lookahead;

import org.jspecify.annotations.NullMarked;
