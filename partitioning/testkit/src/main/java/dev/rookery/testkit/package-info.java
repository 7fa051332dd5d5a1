/** Tests a service in a seeded simulator, under faults. It is for tests and tools, and no server needs it. */
@NullMarked
package dev.rookery.testkit;

import org.jspecify.annotations.NullMarked;
