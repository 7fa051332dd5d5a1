package dev.rookery.partitioning;

import dev.rookery.Codec;
import dev.rookery.Command;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.PlacementPolicy;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.stream.IntStream;

/** Texts under keys and names, with an event for each change. A key's first character is its slot. */
final class NamedTexts extends StateMachine {
    static final class Item extends PRObject {
        String text = "";
    }

    /** Stays decoded, so a command can make it hold itself. Then it cannot be encoded. */
    static final class Knot extends PRObject {
        Loop loop = new Loop();

        @Override
        protected Runnable prepareUndo() {
            return () -> loop.next = null;
        }
    }

    static final class Loop {
        Loop next;
    }

    @Encoded(SlowCodec.class)
    static final class Slow extends PRObject {
        @Override
        protected Runnable prepareUndo() {
            return () -> {};
        }
    }

    static final class SlowCodec implements Codec<Slow> {
        /** Stands for a key of millions of objects. The object stays decoded, so it is encoded when it is weighed. */
        static volatile long millis;

        @Override
        public void write(Slow value, DataOutput out) throws IOException {
            try {
                Thread.sleep(millis);
            } catch (InterruptedException e) {
                throw new InterruptedIOException();
            }
        }

        @Override
        public Slow read(DataInput in) {
            return new Slow();
        }
    }

    record Changed(String text) {}

    record PutSlow(String key) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Gives the first key's text afterwards. */
    record Append(List<String> keys, String text) implements Command<String> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    record Fill(String key, int items, int chars) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Gives the characters in all of the key's named objects. */
    record Weigh(String key) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    /** The first makes a knot, and the second ties it. */
    record Tie(String key) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Remove(String key) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    private final PlacementPolicy policy;

    NamedTexts(PlacementPolicy policy) {
        this.policy = policy;
        stores(Item.class);
        stores(Knot.class);
        stores(Slow.class);
        onVoid(PutSlow.class, slow -> {
            if (read(Slow.class, slow.key()) == null) {
                put(slow.key(), new Slow());
            }
        });
        emits(Changed.class);
        on(Append.class, this::append);
        onVoid(
                Fill.class,
                fill -> IntStream.range(0, fill.items())
                        .forEach(i ->
                                write(Item.class, fill.key(), fill.chars() + "-" + i).text = "x".repeat(fill.chars())));
        on(
                Weigh.class,
                weigh -> scan(Item.class, weigh.key()).values().stream()
                        .mapToLong(item -> item.text.length())
                        .sum());
        onVoid(Tie.class, tie -> {
            boolean exists = read(Knot.class, tie.key()) != null;
            Knot knot = write(Knot.class, tie.key());
            knot.loop.next = exists ? knot.loop : null;
        });
        onVoid(Remove.class, remove -> delete(remove.key()));
    }

    @Override
    public PartitioningOracle oracle() {
        return new Registers().oracle();
    }

    @Override
    public PlacementPolicy placementPolicy() {
        return policy;
    }

    private String append(Append append) {
        for (String key : append.keys()) {
            write(Item.class, key).text += append.text();
            emit(key, new Changed(append.text()));
        }
        return read(Item.class, append.keys().get(0)).text;
    }
}
