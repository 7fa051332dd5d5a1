/**
 * What a service and its clients use. Extend {@link dev.rookery.StateMachine}, run it with {@link
 * dev.rookery.LocalCluster} or {@link dev.rookery.Server}, and call it through a {@link dev.rookery.Client}. Everything
 * under {@code dev.rookery.internal} may change without notice.
 *
 * <p>Later releases may add constants to enums, components to records (whose constructors stay), subclasses of {@link
 * dev.rookery.RookeryException}, and methods to interfaces that only the library implements. The default engine and
 * scheduler may change.
 */
@NullMarked
package dev.rookery;

import org.jspecify.annotations.NullMarked;
