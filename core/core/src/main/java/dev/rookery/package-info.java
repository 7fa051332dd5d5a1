/**
 * What a service and its clients use. Extend {@link dev.rookery.StateMachine}, run it with {@link
 * dev.rookery.LocalCluster} or {@link dev.rookery.Server}, and call it through a {@link dev.rookery.Client}. Everything
 * under {@code dev.rookery.internal} may change without notice.
 */
@NullMarked
package dev.rookery;

import org.jspecify.annotations.NullMarked;
