package dev.rookery.internal.gateway;

import dev.rookery.internal.bytes.ByteSlice;
import io.netty.handler.codec.http.HttpRequest;
import java.security.cert.X509Certificate;
import org.jspecify.annotations.Nullable;

/** A whole request, with the certificate that its client has shown, if any. */
record HttpCall(HttpRequest head, ByteSlice body, @Nullable X509Certificate certificate) {}
