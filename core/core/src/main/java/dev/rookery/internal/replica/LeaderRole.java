package dev.rookery.internal.replica;

import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.divergence.DivergenceDetector;
import dev.rookery.internal.leader.LeaderState;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.release.ReleaseState;
import dev.rookery.internal.sequencer.Sequencer;
import dev.rookery.internal.session.SessionState;
import dev.rookery.internal.state.ReplicatedState;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Begins and ends a replica's terms as the leader, and passes the log's records on to the {@link LeaderState} of the
 * present one. A leader serves once the log has named it, and its state agrees with the logged digests.
 */
final class LeaderRole implements Sequencer.LeaderObserver {
    private final ReplicatedState state;
    private final ReleaseState release;
    private final DivergenceDetector divergence;
    private final BooleanSupplier awaitsLayout;
    private final Supplier<LeaderState> newTerm;

    private @Nullable LeaderState term;
    /** Whether the log has named this replica since the term began. */
    private boolean isNamed;

    LeaderRole(
            ReplicatedState state,
            ReleaseState release,
            DivergenceDetector divergence,
            BooleanSupplier awaitsLayout,
            Supplier<LeaderState> newTerm) {
        this.state = state;
        this.release = release;
        this.divergence = divergence;
        this.awaitsLayout = awaitsLayout;
        this.newTerm = newTerm;
    }

    /** Null unless this replica leads. */
    @Nullable
    LeaderState term() {
        return term;
    }

    void lead() {
        if (term == null) {
            begin();
        }
    }

    void follow(int leader) {
        if (term != null) {
            term.resign(leader);
            term = null;
        }
    }

    void confirmationChanged() {
        if (term != null && divergence.isConfirmed() && isNamed) {
            establishOnceCompared(term);
        } else if (term != null && !divergence.isConfirmed() && term.hasCallersOrServes()) {
            beginAgain(term);
        }
    }

    /** Called when the engine delivers an entry, before the sequencer reads it. */
    void delivered(byte[] entry) {
        if (term != null) {
            term.batcher.delivered(entry);
        }
    }

    void digestsMayBeDue() {
        if (term != null) {
            term.batcher.digestsMayBeDue();
        }
    }

    void taskRan(CommandTask task) {
        if (term != null) {
            term.batcher.digestsMayBeDue();
            term.reruns.ran(task);
        }
    }

    void taskRetired() {
        if (term != null) {
            term.batcher.roomMade();
            term.timerDriver.timersMayHaveChanged();
        }
    }

    @Override
    public void leadRead() {
        if (term == null) {
            return;
        }
        if (state.serving().isLeader(state.instance())) {
            isNamed = true;
            release.named();
            establishOnceCompared(term);
        } else if (isNamed) {
            // The engine may still name this replica, and be right. The replica then has to log its leadership again.
            beginAgain(term);
        }
    }

    @Override
    public void batchRead(long id) {
        if (term != null) {
            term.batcher.read(id);
        }
    }

    @Override
    public void attached(long token, @Nullable SessionState session) {
        if (term != null) {
            term.attached(token, session);
        }
    }

    @Override
    public void fired(long token, Outcome outcome) {
        if (term != null) {
            term.timerDriver.fired(token, outcome);
        }
    }

    @Override
    public void rerunRead(LogRecord.Rerun rerun) {
        if (term != null) {
            term.reruns.read(rerun);
        }
    }

    @Override
    public void identityChanged() {
        if (term != null) {
            term.advance();
        }
    }

    @Override
    public void decisionRead(long command) {
        if (term != null) {
            term.decisionRead(command);
        }
    }

    @Override
    public void storeFullRead() {
        if (term != null) {
            term.growth.decisionRead();
        }
    }

    private void beginAgain(LeaderState ended) {
        ended.resign(EngineListener.NO_LEADER);
        begin();
    }

    private void begin() {
        isNamed = false;
        term = newTerm.get();
    }

    private void establishOnceCompared(LeaderState named) {
        divergence.whenCompared(() -> {
            if (named.equals(term) && !named.isEstablished() && divergence.isConfirmed()) {
                named.establish(awaitsLayout);
            }
        });
    }
}
