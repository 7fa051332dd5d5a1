package dev.rookery.internal.codec;

import dev.rookery.internal.util.MessageText;
import java.lang.reflect.InvocationTargetException;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Says why a value cannot be encoded or decoded. {@link TypeCodec} turns it into a {@link CodecException}, whose
 * message may become a replicated result. So the message never has text from the JDK or a library, which varies by
 * version.
 */
final class ValueException extends RuntimeException {
    private static final int MAX_CAUSES = 10;
    private static final int MAX_REASON_CHARS = 600;

    /** The JVM makes these itself, and leaves out their messages once the code is compiled. */
    private static final Set<Class<?>> THROWN_BY_JVM = Set.of(
            NullPointerException.class,
            ClassCastException.class,
            ArithmeticException.class,
            ArrayIndexOutOfBoundsException.class,
            ArrayStoreException.class);

    private final String problem;
    private @Nullable String subject;

    private ValueException(@Nullable String subject, String problem, @Nullable Throwable cause) {
        super(problem, cause, false, false);
        this.subject = subject;
        this.problem = problem;
    }

    /** A fault of the whole value or of its bytes, as a sentence without its subject. */
    static ValueException ofWhole(String problem) {
        return new ValueException("it", problem, null);
    }

    static ValueException of(String subject, String problem) {
        return new ValueException(subject, problem, null);
    }

    /** A fault of what the innermost field holds. */
    static ValueException holds(String what) {
        return new ValueException(null, "holds " + what, null);
    }

    static ValueException holds(String what, String cure) {
        return holds(what + "; " + cure);
    }

    static ValueException tooDeep() {
        return ofWhole("holds itself, or is nested over " + Cbor.MAX_DEPTH
                + " levels deep; use a List in place of a chain, or split it into several objects");
    }

    static ValueException numberTooLong() {
        return new ValueException(
                "a number in it", "takes over " + Cbor.MAX_NUMBER_LENGTH + " bytes; send it as a byte[]", null);
    }

    /** For an exception from users' code. Rethrows an {@link Error} among its causes. */
    static ValueException thrownBy(String code, Exception thrown) {
        rethrowErrorIn(thrown);
        Throwable cause = thrown instanceof InvocationTargetException call ? call.getTargetException() : thrown;
        String message = isUsersText(cause) ? ": " + cause.getMessage() : "";
        return new ValueException(code, "threw " + cause.getClass().getSimpleName() + message, cause);
    }

    /** An {@link Error} must not become a codec failure, since it may not occur at other replicas. */
    static void rethrowErrorIn(Exception thrown) {
        Throwable cause = thrown;
        for (int i = 0; i < MAX_CAUSES && cause != null; i++, cause = cause.getCause()) {
            if (cause instanceof Error error) {
                throw error;
            }
        }
    }

    /** Names the field that holds the value, unless a field further in has been named. */
    ValueException in(String field) {
        if (subject == null) {
            subject = field;
        }
        return this;
    }

    String reason() {
        String reason = Objects.toString(subject, "it") + " " + problem;
        return MessageText.line(MessageText.truncate(reason.endsWith(".") ? reason : reason + ".", MAX_REASON_CHARS));
    }

    private static boolean isUsersText(Throwable thrown) {
        if (thrown.getMessage() == null || THROWN_BY_JVM.contains(thrown.getClass())) {
            return false;
        }
        Throwable cause = thrown.getCause();
        StackTraceElement[] frames = thrown.getStackTrace();
        boolean quotesCause = cause != null && thrown.getMessage().contains(cause.toString());
        return !quotesCause
                && (frames.length == 0 || !frames[0].getClassName().matches("(javax?|jdk|sun|com\\.fasterxml)\\..*"));
    }
}
