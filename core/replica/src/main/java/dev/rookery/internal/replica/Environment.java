package dev.rookery.internal.replica;

import dev.rookery.internal.net.Loop;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.scheduling.Scheduler;
import org.jspecify.annotations.Nullable;

/** All that a replica gets from outside, so that the same code runs in production and in a simulator. */
public interface Environment {
    Loop loop();

    /** Asks the engine to order an entry. It may be lost, or ordered twice. */
    void propose(byte[] entry);

    long wallMillis();

    /** A number that no other call, on any replica, is likely to come near. */
    long nonce();

    /** How many unfinished commands a replica takes on before it holds clients back. */
    int capacity();

    /** A new scheduler with room for {@link #capacity()} tasks. */
    Scheduler startScheduler();

    /** The same object for the whole life of the replica. */
    Problems problems();

    /** Runs slow work away from the loop. */
    void inBackground(Runnable task);

    /** For slow work that can wait, to call after each small step. It rests while the replica has commands to run. */
    Runnable newPacer();

    Spool newSpool();

    default Instruments instruments() {
        return Instruments.NONE;
    }

    /** Null if the engine keeps nothing through a restart. */
    @Nullable
    Durability durability();
}
