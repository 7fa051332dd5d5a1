/** Internal helpers of the bundled services. Like the services, they use only the public API. */
@NullMarked
package dev.rookery.internal.apps;

import org.jspecify.annotations.NullMarked;
