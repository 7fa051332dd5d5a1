package dev.rookery.internal.scheduling.balanced;

import dev.rookery.internal.scheduling.BackgroundTask;
import java.util.ArrayList;
import java.util.List;
import org.jctools.queues.SpscArrayQueue;

/**
 * The workload tracker of Algorithm 2 in Luiz and Mendizabal, "Lightweight Asynchronous Repartitioning for Local State
 * Partitioned Systems", with its sliding window. The window is the workload graph as a list of hyperedges, which is
 * very cheap to keep and to copy.
 *
 * <p>The paper plans continuously and adopts every plan. This tracker asks for a plan when the balance gets worse, and
 * otherwise with exponential back-off. A plan is evaluated on later tasks than it was computed from, since it always
 * fits those, and is adopted only if it saves more over one window than the switch costs. While it has
 * nothing to learn, it looks at only a small part of the tasks.
 */
final class WorkloadTracker extends BackgroundTask implements MapSource {
    static final int WINDOW_SAMPLES = 32;

    /** The minimum number of samples for any decision. */
    private static final int RECENT_SAMPLES = 2;
    /** The speed-up that a plan must predict. A smaller gain may be noise. */
    private static final double MIN_GAIN = 1.08;
    /** After a plan that predicts less, the next is unlikely to be worth the planner's time. */
    private static final double GOOD_GAIN = 1.2;
    /** A smaller slowdown is not worth a plan. */
    private static final double TOLERATED = 1.2;
    /** A slowdown this much over the usual means that the load has changed. */
    private static final double LOAD_CHANGE_FACTOR = 1.15;
    /** The pause before the next plan is as long as the window, times this factor for each plan that gained little. */
    private static final int BACK_OFF = 4;

    private static final int MAX_PAUSE_WINDOWS = 64;
    /** While the map is good, or the window is full and no plan is on trial, one sample in this many is taken. */
    private static final int SPARSE_STRIDE = 8;

    private final SpscArrayQueue<TaskSample> inbox = new SpscArrayQueue<>(WINDOW_SAMPLES);
    private final List<TaskSample> window = new ArrayList<>();
    final KeyMapPlanner planner = new KeyMapPlanner();

    private volatile KeyMap map;
    private volatile int stride = 1;

    private double usualSlowdown = 1;
    private int pauseWindows = 1;
    private int pauseSamples = RECENT_SAMPLES;
    /** How many samples the requested plan will be evaluated on, or 0 if no plan is requested. */
    private int trialSamples;
    /** The number of samples, taken or left out, since a plan was last adopted or rejected. */
    private long pausedSamples;
    /** The number of samples under the current map since a plan was last requested, adopted or rejected. */
    private long freshSamples;

    WorkloadTracker(int workers) {
        super("tracker");
        this.map = new KeyMap(workers);
    }

    @Override
    public List<BackgroundTask> backgroundTasks() {
        return List.of(this, planner);
    }

    /** Drops the sample if the tracker has fallen behind. */
    @Override
    public void offer(TaskSample sample) {
        if (inbox.offer(sample)) {
            wake();
        }
    }

    @Override
    public boolean wantsSample(int skipped) {
        return skipped + 1 >= stride;
    }

    /** The map changes again only after a sample has shown that the dispatcher uses it. */
    @Override
    public KeyMap map() {
        return map;
    }

    @Override
    protected boolean hasWork() {
        return inbox.peek() != null;
    }

    @Override
    protected boolean step() {
        TaskSample sample = inbox.poll();
        if (sample == null) {
            return false;
        }
        window.add(sample);
        keepLatest(WINDOW_SAMPLES);
        pausedSamples += stride;
        if (sample.map == map && ++freshSamples >= Math.max(RECENT_SAMPLES, trialSamples)) {
            if (trialSamples == 0) {
                requestPlanIfDue();
            } else {
                planner.takePlan().ifPresent(plan -> evaluatePlan(plan, sample.pendingTasks));
            }
        }
        return true;
    }

    private void requestPlanIfDue() {
        double slowdown = replay(RECENT_SAMPLES, map).slowdown();
        stride = slowdown < TOLERATED || window.size() == WINDOW_SAMPLES ? SPARSE_STRIDE : 1;
        if (slowdown < TOLERATED) {
            usualSlowdown = slowdown;
            return;
        }
        if (slowdown > LOAD_CHANGE_FACTOR * usualSlowdown) {
            // Samples from before the load changed would mislead the planner.
            keepLatest(RECENT_SAMPLES);
            pauseWindows = 1;
        } else if (pausedSamples < pauseSamples) {
            return;
        }
        usualSlowdown = slowdown;
        stride = 1;
        planner.request(List.copyOf(window), map);
        trialSamples = Math.max(RECENT_SAMPLES, window.size() / 4);
        freshSamples = 0;
    }

    private void evaluatePlan(KeyMap plan, int pendingTasks) {
        MakespanEstimator kept = replay(trialSamples, map);
        double before = kept.slowdown();
        double after = replay(trialSamples, plan).slowdown();
        // A switch lasts for as many tasks as are pending when it begins.
        double cost = (replay(trialSamples, map, plan).slowdown() - after) * pendingTasks;
        double gain = (before - after) * kept.tasks() * WINDOW_SAMPLES / trialSamples;
        boolean adopted = before > MIN_GAIN * after && gain > cost;
        if (adopted) {
            map = plan;
        }
        if (adopted && before > GOOD_GAIN * after) {
            pauseWindows = 1;
        } else {
            pauseWindows = Math.min(BACK_OFF * pauseWindows, MAX_PAUSE_WINDOWS);
        }
        // If the balance has got worse since the request, the next check must still detect that as a change.
        usualSlowdown = Math.min(usualSlowdown, replay(RECENT_SAMPLES, map).slowdown());
        pauseSamples = pauseWindows * window.size();
        pausedSamples = 0;
        trialSamples = 0;
        freshSamples = 0;
    }

    private MakespanEstimator replay(int samples, KeyMap... maps) {
        return new MakespanEstimator(latest(samples), maps);
    }

    private List<TaskSample> latest(int samples) {
        return window.subList(window.size() - samples, window.size());
    }

    private void keepLatest(int samples) {
        window.subList(0, Math.max(0, window.size() - samples)).clear();
    }
}
