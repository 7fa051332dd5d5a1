/** DynaStar's execution: one partition borrows the others' objects, runs the command, and returns what it wrote. */
@NullMarked
package dev.rookery.internal.multipartition.borrow;

import org.jspecify.annotations.NullMarked;
