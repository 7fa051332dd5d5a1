/** A small exchange and its workload: the example of tables, and of commands whose keys depend on data. */
@NullMarked
package dev.rookery.apps.exchange;

import org.jspecify.annotations.NullMarked;
