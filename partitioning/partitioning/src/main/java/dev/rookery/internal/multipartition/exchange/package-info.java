/** S-SMR's execution: the destinations exchange their objects, and each runs the command. */
@NullMarked
package dev.rookery.internal.multipartition.exchange;

import org.jspecify.annotations.NullMarked;
