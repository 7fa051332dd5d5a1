/** Runs this module's JMH benchmarks as a suite. It knows JMH, and none of the benchmarks. */
@NullMarked
package dev.rookery.benchmarks.jmh;

import org.jspecify.annotations.NullMarked;
