/** What the bundled services share and users need not see. Like the services, it uses only the public API. */
@NullMarked
package dev.rookery.internal.apps;

import org.jspecify.annotations.NullMarked;
