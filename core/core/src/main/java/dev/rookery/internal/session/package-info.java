/** The replicated memory of clients that makes each command run once. For a replica's loop only. */
@NullMarked
package dev.rookery.internal.session;

import org.jspecify.annotations.NullMarked;
