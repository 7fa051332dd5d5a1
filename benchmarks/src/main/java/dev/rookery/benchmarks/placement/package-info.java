/** DynaStar's experiments: a placement by hash, one cut in advance, and one that starts from the hash and learns. */
@NullMarked
package dev.rookery.benchmarks.placement;

import org.jspecify.annotations.NullMarked;
