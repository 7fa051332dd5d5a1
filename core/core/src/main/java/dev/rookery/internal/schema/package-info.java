/**
 * The schema of a service: its text, its comparison with another release's, and whether stored objects fit it. It runs
 * none of the service's code, so a replica can work with the schema of any build.
 */
@NullMarked
package dev.rookery.internal.schema;

import org.jspecify.annotations.NullMarked;
