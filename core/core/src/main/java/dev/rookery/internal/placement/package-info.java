/** Which partition holds which key. Clients and replicas share it. */
@NullMarked
package dev.rookery.internal.placement;

import org.jspecify.annotations.NullMarked;
