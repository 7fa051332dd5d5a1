/**
 * The bundled services, one to a package, each with a {@link dev.rookery.testkit.Workload}. They use nothing but the
 * public API, so each also serves as an example.
 */
@NullMarked
package dev.rookery.apps;

import org.jspecify.annotations.NullMarked;
