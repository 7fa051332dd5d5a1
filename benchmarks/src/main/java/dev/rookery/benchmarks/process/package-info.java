/**
 * Child JVMs that cannot outlive the run that started them, and a line-by-line way to ask them things. It knows nothing
 * of what they run.
 */
@NullMarked
package dev.rookery.benchmarks.process;

import org.jspecify.annotations.NullMarked;
