package dev.rookery.benchmarks.load;

import java.util.random.RandomGenerator;

/** When the requests of an open loop fall due. */
public enum ArrivalProcess {
    /** As from many independent users. */
    POISSON,

    /** At equal distances, so that at a low rate each finds the system idle. */
    EVEN;

    long gapNanos(double perSecond, RandomGenerator random) {
        return (long) ((this == POISSON ? random.nextExponential() : 1) * 1e9 / perSecond);
    }
}
