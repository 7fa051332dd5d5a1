package dev.rookery.internal.byzantine;

import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.Independent;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.time.Instant;
import java.util.SortedMap;

/** Texts under keys. A key that ends in 1 is in partition 1, if there is one. */
final class NoteService extends StateMachine {
    static final class Note extends PRObject {
        String text = "";
    }

    record Append(String key, String text) implements Command<String> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    record Copy(String from, String to) implements Command<String> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(from, to);
        }
    }

    /** Appends to named notes under both keys in turn, and gives all that it has written. */
    record AppendInTurn(String first, String second, int notes) implements Command<String> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(first, second);
        }
    }

    record Later(Append append) implements Command<Instant> {
        @Override
        public Footprint footprint() {
            return append.footprint();
        }
    }

    /** Appends a dot to a note, and to another that the length picks, in either partition. */
    record Deal() implements DataDependent<Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.writes("deals0");
        }
    }

    record Fail() implements Command<String> {
        @Override
        public Footprint footprint() {
            return Footprint.reads("a0");
        }
    }

    /** With another message on each replica. */
    record FailInSteps() implements Independent<String, String> {
        @Override
        public Footprint footprint() {
            return Footprint.writes("a0", "a1");
        }

        @Override
        public String combine(SortedMap<String, String> parts) {
            return "";
        }
    }

    NoteService() {
        stores(Note.class);
        on(Append.class, append -> write(Note.class, append.key()).text += append.text());
        on(Copy.class, copy -> write(Note.class, copy.to()).text = write(Note.class, copy.from()).text);
        on(AppendInTurn.class, append -> {
            StringBuilder written = new StringBuilder();
            for (int note = 0; note < append.notes(); note++) {
                String key = note % 2 == 0 ? append.first() : append.second();
                write(Note.class, key, "note" + note).text += "true";
                written.append(read(Note.class, key, "note" + note).text);
            }
            return written.toString();
        });
        on(Deal.class, deal -> {
            int count = (write(Note.class, "deals0").text += ".").length();
            String partner = "partner" + count + count % 2;
            need(Footprint.writes(partner));
            write(Note.class, partner).text += ".";
            return count;
        });
        on(Later.class, later -> {
            setTimer(later.append().key(), "later", now().plusMillis(100), later.append());
            return now();
        });
        onEachKey(FailInSteps.class, (fail, key) -> {
            throw new IllegalStateException(Thread.currentThread().getName());
        });
        on(Fail.class, fail -> {
            throw new IllegalStateException("true for " + caller().orElseThrow());
        });
    }

    @Override
    public PartitioningOracle oracle() {
        return key -> key.endsWith("1") ? 1 : 0;
    }
}
