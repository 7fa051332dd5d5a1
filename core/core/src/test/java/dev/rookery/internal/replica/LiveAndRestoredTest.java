package dev.rookery.internal.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.BrokenRuleException;
import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.consensus.LogPosition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Whatever a handler does with its objects, a replica that has run it is the same as one that has loaded a snapshot. */
class LiveAndRestoredTest {
    static final class Order {
        long left = 10;
    }

    record Lines(List<String> lines) {
        Lines {
            if (lines.isEmpty()) {
                throw new IllegalArgumentException("An order needs a line.");
            }
        }
    }

    static final class Holder extends PRObject {
        Order order;
        List<String> items = new ArrayList<>();
        List<String> view = Collections.unmodifiableList(items);
        TreeMap<Long, Long> sorted = new TreeMap<>();
        Lines lines = new Lines(new ArrayList<>(List.of("book")));
        transient int calls;
    }

    enum Step {
        SHARE,
        CHANGE,
        SPOIL_ENCODING,
        SPOIL_DECODING
    }

    static final class Service extends StateMachine {
        Service() {
            stores(Holder.class);
            on(Run.class, run -> run(run.step()));
        }

        private String run(Step step) {
            Holder a = write(Holder.class, "a");
            Holder b = write(Holder.class, "b");
            switch (step) {
                case SHARE -> a.order = b.order = new Order();
                case CHANGE -> {
                    a.order.left -= 3;
                    a.items.add("item");
                    b.items.add(b.order.left + " " + a.view + " " + a.calls++);
                }
                case SPOIL_ENCODING -> b.sorted = new TreeMap<>(Comparator.comparing(key -> key % 7));
                case SPOIL_DECODING -> b.lines.lines().clear();
            }
            return b.items.toString();
        }
    }

    record Run(Step step) implements Command<String> {}

    private final ThreeReplicas trio = new ThreeReplicas(replica -> new Service());

    @Test
    void sharedValuesViewsAndTransientFieldsDoNotOutliveACommand() {
        trio.call(new Run(Step.SHARE));
        trio.call(new Run(Step.CHANGE));
        restoreFollower();

        assertThat(call(Step.CHANGE)).isEqualTo("[10 [] 0, 10 [] 0]");
        assertThat(objectsOf(1)).hasSize(2).isEqualTo(objectsOf(0));
    }

    @Test
    void aCommandThatStoresWhatWouldNotComeBackFailsAndLeavesNothing() {
        trio.call(new Run(Step.SHARE));
        List<ByteSlice> before = objectsOf(0);

        assertThatThrownBy(() -> call(Step.SPOIL_ENCODING)).isInstanceOf(BrokenRuleException.class);
        assertThatThrownBy(() -> call(Step.SPOIL_DECODING)).isInstanceOf(BrokenRuleException.class);

        restoreFollower();
        assertThat(objectsOf(1)).isEqualTo(before);
    }

    private String call(Step step) {
        CommandType type = CommandType.of(Run.class);
        return type.resultOf(
                new Run(step), trio.submit(type.envelope(new Run(step))).get(0));
    }

    private void restoreFollower() {
        CompletableFuture<LogPosition> restored = trio.replica(1).restore(0, 0);
        trio.pass(0);
        assertThat(restored).isCompleted();
    }

    private List<ByteSlice> objectsOf(int replica) {
        List<ByteSlice> objects = new ArrayList<>();
        trio.replica(replica).state().store().reader().forEach((key, name, encoded) -> objects.add(encoded));
        return objects;
    }
}
