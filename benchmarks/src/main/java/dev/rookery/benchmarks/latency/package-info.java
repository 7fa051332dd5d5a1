/** How long a write takes, when idle and under load. Its subjects and their JVMs are those of {@code peers}. */
@NullMarked
package dev.rookery.benchmarks.latency;

import org.jspecify.annotations.NullMarked;
