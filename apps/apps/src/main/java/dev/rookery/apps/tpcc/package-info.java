/** A wholesaler's database and workload, derived from TPC-C. Figures from it are not audited TPC-C results. */
@NullMarked
package dev.rookery.apps.tpcc;

import org.jspecify.annotations.NullMarked;
