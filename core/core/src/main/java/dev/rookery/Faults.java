package dev.rookery;

/** The kind of faults that a partition tolerates. */
public enum Faults {
    /** Of 2f + 1 replicas, f may crash. */
    CRASH,

    /**
     * Experimental. Of 3f + 1 replicas, f may behave arbitrarily. This mode needs TLS and the engine {@code bft-smart},
     * is much slower, and refuses the settings and calls that it cannot protect.
     */
    BYZANTINE
}
