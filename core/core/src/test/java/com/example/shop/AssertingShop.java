package com.example.shop;

import dev.rookery.Command;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.util.function.Supplier;

/** A service whose only {@code assert} is in a nested class that its handler calls. */
public final class AssertingShop extends StateMachine implements Supplier<StateMachine> {
    record Buy(int amount) implements Command<Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.writes("stock");
        }
    }

    private static final class Prices {
        static int of(int amount) {
            assert amount > 0;
            return 2 * amount;
        }
    }

    public AssertingShop() {
        on(Buy.class, buy -> Prices.of(buy.amount()));
    }

    @Override
    public StateMachine get() {
        return this;
    }
}
