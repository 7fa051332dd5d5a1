/** What commands with several partitions cost, by the experiments of Genepi and S-SMR. Its clusters run in this JVM. */
@NullMarked
package dev.rookery.benchmarks.crosspartition;

import org.jspecify.annotations.NullMarked;
