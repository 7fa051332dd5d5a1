package dev.rookery;

/** What a partition must outlast. */
public enum Faults {
    /** Of 2f + 1 replicas, f may stop. */
    CRASH,

    /**
     * Experimental. Of 3f + 1 replicas, f may do anything. It needs TLS and the engine {@code bft-smart}, is much slower, and
     * refuses the settings and calls that it cannot protect.
     */
    BYZANTINE
}
