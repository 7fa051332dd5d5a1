/**
 * Hashes the classes that a service's code can reach, and its settings. It reads class files through their class
 * loaders, and knows nothing else of the library.
 */
@NullMarked
package dev.rookery.internal.codehash;

import org.jspecify.annotations.NullMarked;
