package dev.rookery.internal.environment;

import dev.rookery.internal.util.MessageText;
import java.util.EnumMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What is wrong with a replica that still runs. Each problem is logged once, and shows in its status while it lasts.
 * Thread-safe.
 */
public final class Problems {
    /** A replica has at most one problem of each kind. */
    public enum Kind {
        /** The replica cannot join its group. */
        JOINING,
        /** The replica has joined, but its engine has no connection to a peer that is up. */
        PEER,
        /** The replica's certificate, or an issuer's certificate, has expired. */
        CERTIFICATE,
        /** The engine cannot write its log. */
        ENGINE,
        /** The disk does not respond. */
        STORAGE,
        /** The store or the disk is full, or nearly so. */
        FILL,
        /** A file that the next start needs is missing. */
        FILES,
        /** The other partitions have not confirmed this partition's identity. */
        IDENTITY,
        /** The replica's build cannot read what the partition stores. */
        RELEASE,
        /** The replica's settings differ from the active build's, and that will not pass by itself. */
        SETTINGS,
        /** The replica's oracle differs from another partition's. */
        ORACLE,
        /** The replica's state is not what was acknowledged, or cannot be shown to be. */
        DIVERGENCE,
        /** Another partition has run a command that spans both in another way. */
        PARTITIONS_DIFFER,
        /** A command does not finish. */
        COMMAND,
        /** The event loop does not respond. */
        LOOP,
        /** The replica's clock differs from the majority's. */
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
     * Sets the problem of that kind, or clears it if the text is empty.
     *
     * @param problem complete sentences, which must stay the same while the problem lasts
     */
    public void set(Kind kind, String problem) {
        String line = problem.isEmpty() ? "" : MessageText.line(MessageText.truncate(problem, MAX_CHARS));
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

    /** Returns all current problems on one line, or "" if there are none. */
    public synchronized String describe() {
        return String.join(" ", current.values());
    }
}
