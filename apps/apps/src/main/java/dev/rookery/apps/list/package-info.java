/** Linked lists of integers, one for each shard: a service whose cost per command grows with the length of a list. */
@NullMarked
package dev.rookery.apps.list;

import org.jspecify.annotations.NullMarked;
