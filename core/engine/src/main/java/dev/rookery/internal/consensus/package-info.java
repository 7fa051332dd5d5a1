/**
 * The contract between a replica and the consensus engine that orders its log, and the few helpers for files, ports and
 * TLS that both sides use. It depends on nothing else in Rookery.
 */
@NullMarked
package dev.rookery.internal.consensus;

import org.jspecify.annotations.NullMarked;
