/**
 * The commands of {@code rookery}, one to a class. They write through picocli's streams, so that tests can run them in
 * their own JVM, and they talk to clusters through the public API where it serves.
 */
@NullMarked
package dev.rookery.internal.cli;

import org.jspecify.annotations.NullMarked;
