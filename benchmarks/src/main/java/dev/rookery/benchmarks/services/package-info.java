/** The bundled services inside a replica, under each scheduler. All is in this JVM. */
@NullMarked
package dev.rookery.benchmarks.services;

import org.jspecify.annotations.NullMarked;
