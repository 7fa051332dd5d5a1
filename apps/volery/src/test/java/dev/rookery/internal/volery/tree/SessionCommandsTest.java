package dev.rookery.internal.volery.tree;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.scheduling.Footprint;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One session with a timeout of 12 s, on a clock that the test moves. */
class SessionCommandsTest implements StateAccess {
    private static final int TIMEOUT_MILLIS = 12_000;

    private SessionEpoch fence;
    private Command<?> timer;
    private long dueMillis;
    private long nowMillis;

    @BeforeEach
    void attach() {
        new SessionCommands.Attach(1, "secret", TIMEOUT_MILLIS, true).run(this);
    }

    @Test
    void itLastsItsTimeoutFromTheLastCallThatCausedNoRenewal() {
        nowMillis = 5000;
        new SessionCommands.Renew(1, "secret").run(this);
        nowMillis = 6000;
        assertThat(new SessionCommands.Renew(1, "guess").run(this)).isEqualTo(SessionCommands.GONE);

        fireAt(dueMillis);
        fireAt(dueMillis);

        assertThat(fence).isNull();
        assertThat(nowMillis).isEqualTo(5000 + SessionCommands.renewalMillis(TIMEOUT_MILLIS) + TIMEOUT_MILLIS);
    }

    @Test
    void afterAnOutageItHasAWholeTimeoutToBeRenewed() {
        fireAt(3_600_000);

        assertThat(fence).isNotNull();
        assertThat(dueMillis).isEqualTo(nowMillis + TIMEOUT_MILLIS);
    }

    @Test
    void onlyTheLatestConnectionCanCloseIt() {
        long epoch = new SessionCommands.Attach(1, "secret", TIMEOUT_MILLIS, false).run(this);

        assertThat(new SessionCommands.End(1, epoch - 1).run(this)).isEqualTo(SessionCommands.Ending.MOVED);
        assertThat(new SessionCommands.End(1, epoch).run(this)).isEqualTo(SessionCommands.Ending.DONE);
        assertThat(new SessionCommands.Attach(1, "secret", TIMEOUT_MILLIS, false).run(this))
                .isEqualTo(SessionCommands.GONE);
        assertThat(timer).isNull();
    }

    private void fireAt(long millis) {
        nowMillis = millis;
        if (timer instanceof SessionCommands.MarkSuspect doubt) {
            doubt.run(this);
        } else {
            ((SessionCommands.End) timer).run(this);
        }
    }

    @Override
    public <T extends PRObject> T get(Class<T> type, String key, String name) {
        return type.cast(fence);
    }

    @Override
    public void set(String key, String name, PRObject object) {
        fence = (SessionEpoch) object;
    }

    @Override
    public <T extends PRObject> SortedMap<String, T> scan(
            Class<T> type, String key, String from, String to, int limit) {
        return new TreeMap<>();
    }

    @Override
    public void need(Footprint more) {}

    @Override
    public void emit(String key, Object event) {}

    @Override
    public void schedule(String key, String name, long millis, Command<?> command) {
        dueMillis = millis;
        timer = command;
    }

    @Override
    public void cancel(String key, String name) {
        timer = null;
    }

    @Override
    public long nowMillis() {
        return nowMillis;
    }
}
