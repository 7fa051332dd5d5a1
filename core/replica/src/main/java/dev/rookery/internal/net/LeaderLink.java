package dev.rookery.internal.net;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A standing connection to whichever replica leads a partition. It tries the replicas in turn, follows their hints, and
 * leaves one that falls silent.
 */
public final class LeaderLink {
    /** The one who wants the connection. */
    public interface User {
        /** The frame that says what the next connection is for. */
        Frame purpose();

        /** A leader took the connection. Whatever was sent on an earlier one may be lost. */
        void connected(Frame.Accepted accepted);

        void received(Frame frame);

        /** Every replica that answered in a whole round has refused. The link goes on trying. */
        void refused(String reason);
    }

    private static final long MAX_BACKOFF_MILLIS = 200;

    private final Loop loop;
    private final ClusterConfig config;
    private final List<Node> replicas;
    private final User user;

    private @Nullable Attempt attempt;
    private boolean closed;
    private int failures;
    private int refusalsOrSilences;
    private @Nullable String refusal;
    private String problem = "no replica has answered yet";

    public LeaderLink(Loop loop, ClusterConfig config, int partition, User user) {
        this.loop = loop;
        this.config = config;
        this.replicas = config.nodes(partition);
        this.user = user;
        loop.execute(() -> dial(0));
    }

    public boolean isConnected() {
        return attempt != null && attempt.accepted;
    }

    /** Sends on the current connection; without one, the frame is dropped. */
    public void send(Frame frame) {
        if (attempt != null && attempt.accepted) {
            attempt.link.send(frame);
        }
    }

    /** Whether there is a connection, and the leader has taken nearly all that was sent on it. */
    public boolean isWritable() {
        return attempt != null && attempt.accepted && attempt.link.isWritable();
    }

    /** The current connection. Only while there is one. */
    public Link link() {
        return requireNonNull(attempt).link;
    }

    /** What went wrong last. */
    public String problem() {
        return problem;
    }

    /** Drops the connection, and makes a new one. */
    public void reconnect(String why) {
        if (attempt != null) {
            attempt.fail(why, attempt.replica);
        }
    }

    public void close() {
        closed = true;
        if (attempt != null) {
            attempt.link.close();
            attempt = null;
        }
    }

    private void dial(int replica) {
        if (!closed) {
            attempt = new Attempt(replica % replicas.size());
        }
    }

    private final class Attempt implements Link.Listener {
        final int replica;
        final Connection link;
        boolean accepted;

        Attempt(int replica) {
            this.replica = replica;
            this.link = Connection.call(loop, config, replicas.get(replica), user.purpose(), this);
        }

        @Override
        public void received(Frame frame) {
            if (frame instanceof Frame.Refused refused) {
                refusal = Text.line(refused.reason());
                unanswered(refusal);
            } else if (frame instanceof Frame.Redirect redirect) {
                answered();
                boolean known = redirect.leader() >= 0 && redirect.leader() < replicas.size();
                fail(known ? "it does not lead" : "it knows no leader", known ? redirect.leader() : replica + 1);
            } else if (frame instanceof Frame.Accepted welcome) {
                answered();
                accepted = true;
                failures = 0;
                link.allowFrames(new Limits(welcome.maxCommandBytes()).maxFrameBytes());
                user.connected(welcome);
            } else {
                user.received(frame);
            }
        }

        @Override
        public void broken(String cause) {
            unanswered(cause);
        }

        private void answered() {
            refusalsOrSilences = 0;
            refusal = null;
        }

        private void unanswered(String cause) {
            fail(cause, replica + 1);
            if (++refusalsOrSilences >= replicas.size()) {
                String reason = refusal;
                answered();
                if (reason != null) {
                    user.refused(reason);
                }
            }
        }

        private void fail(String cause, int next) {
            link.close();
            attempt = null;
            Node node = replicas.get(replica);
            problem = node.name() + " at " + node.host() + ":" + node.port() + ": " + cause;
            loop.schedule(Math.min(MAX_BACKOFF_MILLIS, 2L * failures * failures), () -> dial(next));
            failures = Math.min(failures + 1, 100);
        }
    }
}
