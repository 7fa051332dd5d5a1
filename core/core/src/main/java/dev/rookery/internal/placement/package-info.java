/**
 * Which partition holds which key, and the commands and replies that change or report the placement. Clients and
 * replicas share this package.
 */
@NullMarked
package dev.rookery.internal.placement;

import org.jspecify.annotations.NullMarked;
