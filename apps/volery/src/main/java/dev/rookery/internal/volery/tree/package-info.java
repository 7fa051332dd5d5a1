/** The replicated side of Volery: its commands, its objects, and ZooKeeper's rules for them. It does no I/O. */
@NullMarked
package dev.rookery.internal.volery.tree;

import org.jspecify.annotations.NullMarked;
