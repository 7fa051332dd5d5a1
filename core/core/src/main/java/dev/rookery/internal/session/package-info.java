/**
 * Client sessions, which are replicated state: they deduplicate retries so that each command runs once, and keep
 * replies and subscriptions. Only a replica's loop may use them, except where a comment says otherwise.
 */
@NullMarked
package dev.rookery.internal.session;

import org.jspecify.annotations.NullMarked;
