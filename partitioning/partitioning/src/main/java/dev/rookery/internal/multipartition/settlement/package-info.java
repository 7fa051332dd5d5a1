/** The settle rule, which holds a reply back until no other partition can order a command before it. */
@NullMarked
package dev.rookery.internal.multipartition.settlement;

import org.jspecify.annotations.NullMarked;
