package dev.rookery.internal.execution;

import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * The generator that a handler gets. {@link Random}'s algorithm is fixed by its specification, so replicas on different
 * JVMs agree. Each draw counts as a call into the library, since a handler may keep the generator and loop over it.
 */
final class HandlerRandom extends Random {
    private final transient LookaheadControl lookahead;

    private HandlerRandom(long seed, LookaheadControl lookahead) {
        super(seed);
        this.lookahead = lookahead;
    }

    /** The numbers follow from the command's seed alone. */
    static Random of(long commandSeed, @Nullable LookaheadControl lookahead) {
        // The first draws follow the seed closely, so the seed is mixed first.
        long spread = commandSeed * 0x9E3779B97F4A7C15L;
        long seed = ((spread ^ (spread >>> 32)) * 0x9E3779B97F4A7C15L) >>> 16;
        return lookahead == null ? new Random(seed) : new HandlerRandom(seed, lookahead);
    }

    /** All other methods draw through this one. */
    @Override
    protected int next(int bits) {
        lookahead.countCall();
        return super.next(bits);
    }
}
