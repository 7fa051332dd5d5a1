package dev.rookery.example;

import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.PRObject;
import dev.rookery.ReadOnly;
import dev.rookery.Ref;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;

/**
 * A sorted, doubly linked ring of numbers, written as for one machine. Each node has a key, and so a partition, of its
 * own.
 */
@SuppressWarnings("ReferenceEquality") // Within a command, each stored object has one instance.
public final class Ring extends StateMachine {
    /** Adds all the numbers, or fails if one is there already. */
    public record Add(List<Integer> numbers) implements Command<Void> {}

    public record Remove(int number) implements DataDependent<Boolean> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key(number));
        }
    }

    public record Walk() implements Command<List<Integer>> {
        @Override
        public Footprint footprint() {
            return Footprint.readsEverything();
        }
    }

    static final class Node extends PRObject {
        private int number;
        private Node previous = this;
        private Node next = this;

        void append(Node node) {
            node.previous = this;
            node.next = next;
            next.previous = node;
            next = node;
        }

        void unlink() {
            previous.next = next;
            next.previous = previous;
        }

        @ReadOnly
        Node next() {
            if (next.previous != this) {
                throw new AssertionError("The ring is broken after " + number + ".");
            }
            return next;
        }
    }

    private static final String HEAD = "head";

    public Ring() {
        stores(Node.class);
        onVoid(Add.class, add -> add.numbers().forEach(this::add));
        on(Remove.class, remove -> remove(remove.number()));
        on(Walk.class, walk -> walk());
    }

    static String key(int number) {
        return "node/" + number;
    }

    private void add(int number) {
        Node head = write(Node.class, HEAD);
        Node before = head;
        while (before.next != head && before.next.number <= number) {
            before = before.next;
        }
        if (before != head && before.number == number) {
            throw new IllegalArgumentException(number + " is there already.");
        }
        Node node = new Node();
        node.number = number;
        before.append(node);
        put(key(number), node);
    }

    private boolean remove(int number) {
        Node node = read(Node.class, key(number));
        if (node == null) {
            return false;
        }
        need(Footprint.writes(Ref.of(node.previous).key(), Ref.of(node.next).key()));
        node.unlink();
        delete(key(number));
        return true;
    }

    private List<Integer> walk() {
        List<Integer> numbers = new ArrayList<>();
        Node head = read(Node.class, HEAD);
        for (Node node = head == null ? null : head.next(); node != null && node != head; node = node.next()) {
            numbers.add(node.number);
        }
        return numbers;
    }
}
