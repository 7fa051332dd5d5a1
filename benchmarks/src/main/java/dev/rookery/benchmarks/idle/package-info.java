/** What a cluster costs while nobody calls it. */
@NullMarked
package dev.rookery.benchmarks.idle;

import org.jspecify.annotations.NullMarked;
