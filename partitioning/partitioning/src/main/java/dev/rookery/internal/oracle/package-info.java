/**
 * DynaStar's location oracle: a replicated service that keeps a sample of the workload, and a leader that plans from
 * the sample and moves keys in small placement changes. The partitions hold the placement, so no client command depends
 * on the oracle.
 */
@NullMarked
package dev.rookery.internal.oracle;

import org.jspecify.annotations.NullMarked;
