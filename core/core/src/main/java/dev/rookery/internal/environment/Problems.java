package dev.rookery.internal.environment;

import dev.rookery.internal.util.MessageText;
import java.util.EnumMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What is wrong with a replica that still runs. Each problem is logged once, and shows in its status while it lasts. Thread-safe. */
public final class Problems {
    /** A replica has at most one problem of each kind. */
    public enum Kind {
        /** It cannot join its group. */
        JOINING,
        /** It has joined, but its engine has no link to a peer that is up. */
        PEER,
        /** Its certificate, or one that vouches for it, has expired. */
        CERTIFICATE,
        /** Its engine cannot write its log. */
        ENGINE,
        /** Its disk does not answer. */
        STORAGE,
        /** A file that its next start needs is gone. */
        FILES,
        /** The other partitions have not confirmed that its partition is the one that they know. */
        FOUNDING,
        /** A command does not end. */
        COMMAND,
        /** Its protocol thread does not answer. */
        LOOP,
        /** Its clock differs from the majority's. */
        CLOCK
    }

    private static final Logger LOG = LoggerFactory.getLogger(Problems.class);
    private static final int MAX_CHARS = 900;

    private final String node;
    private final Map<Kind, String> current = new EnumMap<>(Kind.class);

    public Problems(String node) {
        this.node = node;
    }

    /**
     * Sets the problem of that kind, or with the empty text ends it.
     *
     * @param problem whole sentences, which stay the same while the problem does
     */
    public void set(Kind kind, String problem) {
        String line = MessageText.line(MessageText.cut(problem, MAX_CHARS));
        String before;
        synchronized (this) {
            before = line.isEmpty() ? current.remove(kind) : current.put(kind, line);
        }
        if (line.isEmpty() && before != null) {
            LOG.info("{} no longer has this problem: {}", node, before);
        } else if (!line.isEmpty() && !line.equals(before)) {
            LOG.warn("{}: {}", node, line);
        }
    }

    public void clear(Kind kind) {
        set(kind, "");
    }

    public synchronized boolean has(Kind kind) {
        return current.containsKey(kind);
    }

    /** All of them on one line; empty if there is none. */
    public synchronized String describe() {
        return String.join(" ", current.values());
    }
}
