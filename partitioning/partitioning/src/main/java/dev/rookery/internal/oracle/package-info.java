/**
 * DynaStar's location oracle: a replicated service that keeps a sample of the workload, and a leader that plans from it and moves keys
 * step by step. The partitions have the placement, and no command needs anything here.
 */
@NullMarked
package dev.rookery.internal.oracle;

import org.jspecify.annotations.NullMarked;
