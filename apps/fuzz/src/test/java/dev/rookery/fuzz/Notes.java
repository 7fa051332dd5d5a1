package dev.rookery.fuzz;

import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.Independent;
import dev.rookery.ListKeys;
import dev.rookery.Node;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.placement.Change;
import dev.rookery.internal.placement.Farewell;
import dev.rookery.internal.placement.Survey;
import dev.rookery.internal.state.Pieces;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.wire.BackupStep;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** A service with each kind of command. The key {@code 3} is in slot 3, and {@code *} is everywhere. */
final class Notes extends StateMachine {
    static final class Note extends PRObject {
        String text = "";
        List<Long> times = new ArrayList<>();
    }

    record Appended(String text) {}

    record Append(List<String> keys, String name, String text) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    record Remind(long delayMillis, Append append) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return append.footprint();
        }
    }

    /** Writes the key that the other names. */
    record Follow(String key) implements DataDependent<String> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    record Each(List<String> keys) implements Independent<String, String> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(keys);
        }

        @Override
        public String combine(SortedMap<String, String> parts) {
            return parts.toString();
        }
    }

    Notes() {
        stores(Note.class);
        emits(Appended.class);
        onVoid(Append.class, append -> append.keys().forEach(key -> append(key, append.name(), append.text())));
        onVoid(
                Remind.class,
                remind -> setTimer(
                        remind.append().keys().get(0), "t", now().plusMillis(remind.delayMillis()), remind.append()));
        on(Follow.class, follow -> {
            String target = read(Note.class, follow.key()).text;
            need(Footprint.writes(target));
            return append(target, "", "followed");
        });
        onEachKey(Each.class, (each, key) -> read(Note.class, key).text);
    }

    @Override
    public PartitioningOracle oracle() {
        return new PartitioningOracle() {
            @Override
            public int slot(String key) {
                return key.charAt(0) - '0';
            }

            @Override
            public boolean isEverywhere(String key) {
                return key.equals("*");
            }
        };
    }

    /** Series of valid commands, the library's own among them. */
    static List<List<Envelope>> stories() {
        Append both = new Append(List.of("0", "1"), "", "3");
        Note note = new Note();
        Bytes object = TypeCodec.stored(Note.class).encodeNamed(note);
        Bytes pieces = Parser.written(out -> {
            Pieces.write(out, "0", "big", 0, false, new Bytes(object.array(), 0, 3));
            Pieces.write(out, "0", "big", 1, true, new Bytes(object.array(), 3, object.length() - 3));
        });
        Change.Move move = Change.Move.ofKeys(new TreeMap<>(Map.of("0", 1)));
        Envelope subscribe = new Envelope(Service.SUBSCRIBE, Footprint.reads("0"), Bytes.EMPTY);
        return List.of(
                List.of(subscribe, of(both), of(new Follow("0")), of(new Each(List.of("0", "1", "2")))),
                List.of(of(new Remind(2, both)), of(new Remind(9000, new Append(List.of("2", "*"), "n", "é")))),
                List.of(of(both), of(new ListKeys("", 5)), new Farewell(1, 0).subscription("0")),
                List.of(subscribe, of(both), Survey.of(move, 100).envelope(), move.envelope(1), of(both)),
                List.of(Change.Move.ofSlots(new TreeMap<>(Map.of(1, 0))).envelope(1), new Change.Retire(1).envelope(2)),
                List.of(new Change.Join(2, List.of(new Node(2, 0, "127.0.0.1", 1, 2))).envelope(1)),
                List.of(
                        BackupStep.MARK.envelope(7),
                        BackupStep.BEGIN_RESTORE.envelope(7),
                        BackupStep.LOAD.envelope(7, Footprint.writesObject("0", "big"), pieces),
                        BackupStep.END_RESTORE.envelope(7)));
    }

    private static Envelope of(Command<?> command) {
        return CommandType.of(command.getClass()).envelope(command);
    }

    private String append(String key, String name, String text) {
        Note note = write(Note.class, key, name);
        note.times.add(now().toEpochMilli());
        note.text += text;
        emit(key, new Appended(text));
        return note.text;
    }
}
