/** Load for a service that the user chooses: on a cluster in this JVM, or on one that is running already. */
@NullMarked
package dev.rookery.benchmarks.app;

import org.jspecify.annotations.NullMarked;
