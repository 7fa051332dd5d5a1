package dev.rookery.internal.replica;

import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.util.stream.IntStream;

/** Books whose next owner changes with each take, so that the keys of concurrent takers go stale. */
final class Books extends StateMachine {
    static final class Count extends PRObject {
        long value;
    }

    /** Pays the book's next owner, and returns how many takes there have been. */
    record Take(String book) implements DataDependent<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(book);
        }
    }

    /** Pays as a {@link Take} does, and sets that many timers with such a command. It never runs alone. */
    record TakeShared(String book, int timers) implements DataDependent<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(book);
        }

        @Override
        public boolean runsAloneIfContended() {
            return false;
        }
    }

    /** Sets that many timers, each of which takes from the book. */
    record TakeLater(String book, int times) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(book);
        }
    }

    /** Adds up the book's count and its first owners' counts, and needs those one by one. */
    record Sum(String book, int owners) implements DataDependent<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(book);
        }
    }

    /** Needs that many of the book's owners at once. */
    record Notify(String book, int owners) implements DataDependent<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(book);
        }
    }

    /** Needs three keys for reading, one by one, and then writes the last. */
    record Trespass() implements DataDependent<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes("book");
        }
    }

    Books() {
        stores(Count.class);
        on(Take.class, take -> take(take.book()));
        on(TakeShared.class, take -> {
            for (int i = 0; i < take.timers(); i++) {
                setTimer(take.book(), "take" + i, now(), new TakeShared(take.book(), 0));
            }
            return take(take.book());
        });
        onVoid(TakeLater.class, later -> {
            for (int i = 0; i < later.times(); i++) {
                setTimer(later.book(), "take" + i, now(), new Take(later.book()));
            }
        });
        on(Sum.class, this::sum);
        on(Notify.class, notify -> {
            need(Footprint.writes(IntStream.range(0, notify.owners())
                    .mapToObj(i -> notify.book() + "/" + i)
                    .toList()));
            return ++write(Count.class, notify.book() + "/0").value;
        });
        onVoid(Trespass.class, trespass -> {
            sum(new Sum("book", 3));
            write(Count.class, "book/2");
        });
    }

    private long take(String key) {
        Count book = write(Count.class, key);
        String owner = key + "/" + book.value;
        need(Footprint.writes(owner));
        write(Count.class, owner).value++;
        return ++book.value;
    }

    private long sum(Sum sum) {
        long total = valueOf(sum.book());
        for (int i = 0; i < sum.owners(); i++) {
            need(Footprint.reads(sum.book() + "/" + i));
            total += valueOf(sum.book() + "/" + i);
        }
        return total;
    }

    private long valueOf(String key) {
        Count count = read(Count.class, key);
        return count == null ? 0 : count.value;
    }
}
