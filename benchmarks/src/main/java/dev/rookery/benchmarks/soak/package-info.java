/** Whether servers hold their full load for long in a small heap. It uses the load generator and a server cluster. */
@NullMarked
package dev.rookery.benchmarks.soak;

import org.jspecify.annotations.NullMarked;
