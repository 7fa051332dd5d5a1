/**
 * A client's protocol: routing, sessions, retries and subscriptions. It runs on one loop, and never decodes a user's
 * type.
 */
@NullMarked
package dev.rookery.internal.client;

import org.jspecify.annotations.NullMarked;
