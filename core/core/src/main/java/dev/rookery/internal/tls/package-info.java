/**
 * Certificates, keys and trust for mutual TLS, and signatures made with the same keys. It reads PEM files and the wall clock,
 * and opens no socket.
 */
@NullMarked
package dev.rookery.internal.tls;

import org.jspecify.annotations.NullMarked;
