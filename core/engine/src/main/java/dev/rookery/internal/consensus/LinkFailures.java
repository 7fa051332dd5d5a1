package dev.rookery.internal.consensus;

import java.io.EOFException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.UnresolvedAddressException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/** Says why a connection failed, in a clause that stays the same from one attempt to the next. */
public final class LinkFailures {
    public static final String CLOSED = "the connection was closed";
    public static final String SILENT = "it is silent";

    private static final int MAX_CAUSES = 16;
    private static final int MAX_CHARS = 400;

    /** A peer that closes the connection causes either message, depending on timing. */
    private static final List<String> CLOSED_BY_PEER = List.of("Connection reset", "Broken pipe");

    /** The messages of Netty and the JDK for bytes that are not TLS. Netty appends a dump of those bytes. */
    private static final List<String> NOT_TLS =
            List.of("not an SSL/TLS record", "Unrecognized SSL message", "Unsupported or unrecognized SSL message");

    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");
    private static final Pattern SYSTEM_CALL = Pattern.compile("^\\w+\\(\\.\\.\\) failed[^:]*: ");

    private LinkFailures() {}

    public static String describe(Throwable failure) {
        List<Throwable> causes = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .toList();
        for (Throwable cause : causes) {
            if (cause instanceof UnknownHostException || cause instanceof UnresolvedAddressException) {
                return "its host name does not resolve";
            }
            if (cause instanceof SSLException) {
                return "TLS failed: " + describeTls(message(cause));
            }
        }
        Throwable root = causes.get(causes.size() - 1);
        if (root instanceof ConnectException) {
            // Strips the address that Netty appends, and the system call that its native transport prepends.
            return SYSTEM_CALL.matcher(message(root)).replaceFirst("").split(": ", 2)[0];
        }
        boolean closed = root instanceof EOFException
                || root instanceof ClosedChannelException
                || CLOSED_BY_PEER.stream().anyMatch(message(root)::contains);
        return closed ? CLOSED : message(root);
    }

    private static String describeTls(String message) {
        if (NOT_TLS.stream().anyMatch(message::contains)) {
            return "the other end does not speak TLS";
        }
        return message.contains("Received fatal alert") && message.matches(".*(certificate|unknown_ca).*")
                ? "the other end refuses this end's certificate, and its log says why (" + message + ")"
                : message;
    }

    /** Shortened, and with control characters escaped, since it can quote what a peer has sent. */
    private static String message(Throwable cause) {
        String message = Objects.toString(cause.getMessage(), cause.getClass().getSimpleName());
        return CONTROL.matcher(message.substring(0, Math.min(message.length(), MAX_CHARS)))
                .replaceAll(found -> Matcher.quoteReplacement(
                        "\\u%04x".formatted((int) found.group().charAt(0))));
    }
}
