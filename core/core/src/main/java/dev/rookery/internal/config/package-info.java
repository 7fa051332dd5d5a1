/** Reads {@code cluster.yaml} into a {@link dev.rookery.ClusterConfig}. It touches that file, and never the network. */
@NullMarked
package dev.rookery.internal.config;

import org.jspecify.annotations.NullMarked;
