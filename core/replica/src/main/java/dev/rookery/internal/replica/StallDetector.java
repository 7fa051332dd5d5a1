package dev.rookery.internal.replica;

import dev.rookery.internal.net.Deferred;
import dev.rookery.internal.state.Accident;
import dev.rookery.internal.wire.Failure;
import dev.rookery.internal.wire.Poll;
import dev.rookery.internal.wire.Text;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds commands that do not end: a handler that hangs, or one that throws an {@link Error} that the log does not abort. It names
 * them, says which keys they block, and takes the replica out of leading if its peers have finished what it has not.
 */
final class StallDetector {
    /** Time is counted in ticks, so that a pause of the whole process does not count. */
    private static final int TICKS_PER_TIMEOUT = 4;

    private static final int TIMEOUTS_UNTIL_RESTART = 5;

    private final Site site;
    private final PeerMonitor peers;
    private final Deferred tick;

    /** Jobs that have run, or been stopped by an error, for a leader timeout. */
    private List<Job> stuck = List.of();

    /** Those, and the oldest job if that has waited as long. */
    private List<Job> stalled = List.of();

    private List<Footprint> blocked = List.of();
    private @Nullable Job oldest;
    private int oldestTicks;

    /** A stalled job that a peer has finished, and its age at which that became known. */
    private @Nullable Job overtaken;

    private int overtakenAtTicks;
    private boolean closed;

    StallDetector(Site site, PeerMonitor peers) {
        this.site = site;
        this.peers = peers;
        this.tick = new Deferred(site.loop(), site.config().leaderTimeout().toMillis() / TICKS_PER_TIMEOUT, this::tick);
    }

    /** Ticks until no job is left. */
    void placing() {
        tick.request();
        if (site.dispatcher().isOverrun()) {
            // The decision to retry lies at the end of the log, and the commands up to there would not fit the heap.
            site.dispatcher().unfinishedJobs().stream()
                    .filter(job -> job.failure() != null)
                    .findFirst()
                    .ifPresent(job -> {
                        throw cannotRun(job);
                    });
        }
    }

    boolean hasStuckCommand() {
        return !stuck.isEmpty();
    }

    /** Whether a command would wait for one that is stuck. Such commands are turned away, or they would fill the scheduler. */
    boolean blocks(Footprint footprint) {
        return !blocked.isEmpty() && blocked.stream().anyMatch(footprint::conflictsWith);
    }

    /** Whether it is stalled where a peer is not. */
    boolean isOvertaken() {
        return overtaken != null;
    }

    /** Whether that has lasted so long, also beside the time that the peer took, that only a restart will end it. */
    boolean needsRestart() {
        return overtaken != null
                && overtaken.ageTicks > 3 * overtakenAtTicks + TIMEOUTS_UNTIL_RESTART * TICKS_PER_TIMEOUT;
    }

    Stream<Job> stalled() {
        return stalled.stream().filter(Job::isLogged);
    }

    void peersChanged() {
        Job found = stalled()
                .filter(job -> isHeldUpHere(job) && finishers(job) > 0)
                .findFirst()
                .orElse(null);
        // It stays so if that peer goes down.
        if (overtaken == null || !isHeldUpHere(overtaken)) {
            overtaken = found;
            overtakenAtTicks = found == null ? 0 : found.ageTicks;
        }
        // Only a leader sends to other partitions. A peer that has run further may wait for the answer to a request
        // that this one never made.
        boolean holdsUpPeer = stuck.stream().anyMatch(job -> peersIn(Poll.State.WAITING, job) > 0);
        site.environment().setFitToLead(overtaken == null && !holdsUpPeer);
        for (Job job : stuck) {
            int finishers = finishers(job);
            if (job.errorOfRetry() != null
                    && (finishers >= peers.majority()
                            || (finishers > 0 && !site.dispatcher().hasRoom()))) {
                throw cannotRun(job);
            }
        }
        report();
    }

    void close() {
        closed = true;
        stuck = List.of();
        stalled = List.of();
        overtaken = null;
        peersChanged();
    }

    private static Accident cannotRun(Job job) {
        return new Accident(
                "It cannot run the command " + job.describe()
                        + ", which other replicas have run. Give it the heap, stack and classes that they had. The command threw "
                        + Text.line(String.valueOf(job.failure())),
                job.errorOfRetry());
    }

    /**
     * A command that waits for another partition's value is no fault of this replica. The leader uses such a value before it is
     * logged, so it may be alone in finishing the command when its disk hangs, and a follower must then be able to take over.
     */
    private boolean isHeldUpHere(Job job) {
        Poll.State state = job.state();
        return state != Poll.State.FINISHED && (state != Poll.State.WAITING || hasStuckCommand());
    }

    private int finishers(Job job) {
        return peersIn(Poll.State.FINISHED, job);
    }

    private int peersIn(Poll.State state, Job job) {
        return job.isLogged()
                ? (int) peers.answers().stream()
                        .filter(answer -> answer.stateOf(job.commandId()) == state)
                        .count()
                : 0;
    }

    private void tick() {
        if (closed) {
            return;
        }
        List<Job> unfinished = site.dispatcher().unfinishedJobs();
        for (Job job : unfinished) {
            job.ageTicks++;
            job.busyTicks = job.isRunning() || job.failure() != null ? job.busyTicks + 1 : 0;
        }
        Job first = unfinished.stream().filter(Job::isLogged).findFirst().orElse(null);
        oldestTicks = first != null && first.equals(oldest) ? oldestTicks + 1 : 0;
        oldest = first;
        stuck = unfinished.stream()
                .filter(job -> job.busyTicks > TICKS_PER_TIMEOUT)
                .toList();
        stalled = Stream.concat(stuck.stream(), Stream.ofNullable(oldestTicks >= TICKS_PER_TIMEOUT ? first : null))
                .distinct()
                .toList();
        blocked = stuck.isEmpty()
                ? List.of()
                : footprintsOf(unfinished.stream()
                        .filter(job -> job.ageTicks > TICKS_PER_TIMEOUT)
                        .toList());
        if (!unfinished.isEmpty()) {
            tick.request();
        }
        if (!stalled.isEmpty()) {
            peers.pollSoon();
        }
        peersChanged();
    }

    private static List<Footprint> footprintsOf(List<Job> jobs) {
        Footprint listed = Footprint.of(
                jobs.stream().flatMap(job -> job.footprint().entries().stream()).toArray(Footprint.Entry[]::new));
        return Stream.concat(
                        Stream.of(listed),
                        jobs.stream()
                                .map(Job::footprint)
                                .filter(Footprint::coversEverything)
                                .distinct())
                .toList();
    }

    private void report() {
        Job job = stuck.isEmpty() ? overtaken : stuck.get(0);
        site.environment().problems().set(Problems.Kind.COMMAND, job == null ? "" : describe(job));
        site.environment()
                .instruments()
                .stuck(stuck.stream()
                        .map(each -> each.invocation().envelope().type())
                        .toList());
    }

    private String describe(Job job) {
        Failure failure = job.failure();
        String state = failure == null
                ? "has not ended after " + site.config().leaderTimeout().toMillis() + " ms"
                : "threw " + Text.cut(failure.toString(), 200)
                        + (job.errorOfRetry() == null
                                ? ", and waits for the other replicas to confirm that"
                                : ", and cannot be failed, since it may have been acknowledged");
        return "The command " + job.describe() + " " + state + "."
                + (overtaken == null
                        ? " Commands on its keys are turned away."
                        : " Another replica is further, so this one does not lead.");
    }
}
