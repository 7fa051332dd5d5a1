/** The operator's clients: status, members, placement and snapshots. They run on threads and sockets of their own. */
@NullMarked
package dev.rookery.internal.admin;

import org.jspecify.annotations.NullMarked;
