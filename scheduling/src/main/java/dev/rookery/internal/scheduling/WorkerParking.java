package dev.rookery.internal.scheduling;

import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Parks idle agents and wakes them, without locks. Any thread may wake an agent.
 *
 * <p>No wake-up is lost: a waker publishes its work and then reads the states, while an agent publishes its state and
 * then looks for work, so at least one of them sees the other.
 */
public final class WorkerParking {
    /** Taking steps, and perhaps held up in a long task. */
    private static final int BUSY = 0;
    /** Has no task, and will look for work again before it sleeps. */
    private static final int SEARCHING = 1;
    /** Checking for work a last time before it sleeps. */
    private static final int ABOUT_TO_SLEEP = 2;

    private static final int ASLEEP = 3;

    /** A few microseconds, about what parking and being woken would cost. */
    static final int SPINS = 64;

    private final AtomicIntegerArray states;
    /** Each agent writes its own element, before it sets a state in which other threads read the element. */
    private final Thread[] threads;

    private final AtomicLong wakeUps = new AtomicLong();

    WorkerParking(int agents) {
        states = new AtomicIntegerArray(agents);
        threads = new Thread[agents];
    }

    /** Returns when there may be work. Only the agent's own thread calls it. */
    void idle(int agent, int spins, BooleanSupplier hasWork) {
        states.set(agent, SEARCHING);
        for (int spin = 0; spin < spins; spin++) {
            Thread.onSpinWait();
            if (hasWork.getAsBoolean()) {
                states.set(agent, BUSY);
                return;
            }
        }
        sleep(agent, hasWork);
    }

    /** Like {@link #idle}, without spinning first. */
    void sleep(int agent, BooleanSupplier hasWork) {
        threads[agent] = Thread.currentThread();
        states.set(agent, ABOUT_TO_SLEEP);
        if (!hasWork.getAsBoolean() && states.compareAndSet(agent, ABOUT_TO_SLEEP, ASLEEP)) {
            while (states.get(agent) == ASLEEP) {
                // A pending interrupt would turn parking into spinning.
                Thread.interrupted();
                LockSupport.park(this);
            }
        }
        states.set(agent, BUSY);
    }

    /** Makes this agent look for work. */
    public void wake(int agent) {
        VarHandle.fullFence();
        tryWake(agent);
    }

    /** Makes some agent look for work, unless all are busy. An agent that is already searching is enough. */
    public void wakeAny() {
        VarHandle.fullFence();
        if (needsWaking()) {
            int agent = 0;
            while (agent < threads.length && !tryWake(agent)) {
                agent++;
            }
        }
    }

    /** Whether an agent sleeps, and none is searching. */
    public boolean needsWaking() {
        boolean sleeper = false;
        for (int agent = 0; agent < threads.length; agent++) {
            int state = states.get(agent);
            if (state == SEARCHING) {
                return false;
            }
            sleeper |= state != BUSY;
        }
        return sleeper;
    }

    /** Whether there was a moment during the call when all agents slept. */
    boolean allAsleep() {
        long before = wakeUps.get();
        for (int agent = 0; agent < threads.length; agent++) {
            if (states.get(agent) != ASLEEP) {
                return false;
            }
        }
        // Otherwise an agent could wake an agent that was already counted, and fall asleep in time to be counted too.
        return wakeUps.get() == before;
    }

    /** Returns false if the agent is busy. */
    private boolean tryWake(int agent) {
        while (true) {
            int state = states.get(agent);
            if (state < ABOUT_TO_SLEEP) {
                return state == SEARCHING;
            }
            if (states.compareAndSet(agent, state, SEARCHING)) {
                if (state == ASLEEP) {
                    wakeUps.incrementAndGet();
                    LockSupport.unpark(threads[agent]);
                }
                return true;
            }
        }
    }
}
