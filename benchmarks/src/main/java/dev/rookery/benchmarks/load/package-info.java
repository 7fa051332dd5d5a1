/** The load generator, and the little that it asks of a system under test. It starts no process and no replica. */
@NullMarked
package dev.rookery.benchmarks.load;

import org.jspecify.annotations.NullMarked;
