/**
 * DynaStar's experiments: placement by hash, by an offline graph cut, and dynamic placement that starts from the hash.
 */
@NullMarked
package dev.rookery.benchmarks.placement;

import org.jspecify.annotations.NullMarked;
