/**
 * Parses and validates settings, reads {@code cluster.yaml} into a {@link dev.rookery.ClusterConfig}, and defines the
 * size limits. Its only I/O is reading that file.
 */
@NullMarked
package dev.rookery.internal.config;

import org.jspecify.annotations.NullMarked;
