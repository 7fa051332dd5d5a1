/** How throughput grows with the number of partitions. Its clusters run in this JVM. */
@NullMarked
package dev.rookery.benchmarks.scaleout;

import org.jspecify.annotations.NullMarked;
