package dev.rookery.fuzz;

import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.Independent;
import dev.rookery.ListKeys;
import dev.rookery.Node;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.execution.ChunkedObject;
import dev.rookery.internal.placement.KeyMovedEvent;
import dev.rookery.internal.placement.PartitionProbe;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** A service with each kind of command. The key {@code 3} is in slot 3, and {@code *} is everywhere. */
final class FuzzService extends StateMachine {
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

    FuzzService() {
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
        ByteSlice object = TypeCodec.stored(Note.class).encodeNamed(note);
        ByteSlice pieces = FuzzedParser.written(out -> {
            ChunkedObject.write(out, "0", "big", 0, false, new ByteSlice(object.array(), 0, 3));
            ChunkedObject.write(out, "0", "big", 1, true, new ByteSlice(object.array(), 3, object.length() - 3));
        });
        PlacementChange.Move move = PlacementChange.Move.ofKeys(new TreeMap<>(Map.of("0", 1)));
        Envelope subscribe = new Envelope(SystemCommand.Subscription.SUBSCRIBE, Footprint.reads("0"), ByteSlice.EMPTY);
        return List.of(
                List.of(subscribe, of(both), of(new Follow("0")), of(new Each(List.of("0", "1", "2")))),
                List.of(of(new Remind(2, both)), of(new Remind(9000, new Append(List.of("2", "*"), "n", "é")))),
                List.of(of(both), of(new ListKeys("", 5)), new KeyMovedEvent(1, 0).subscription("0")),
                List.of(subscribe, of(both), PartitionProbe.of(move, 100).envelope(), move.envelope(1), of(both)),
                List.of(
                        PlacementChange.Move.ofSlots(new TreeMap<>(Map.of(1, 0)))
                                .envelope(1),
                        new PlacementChange.Retire(1).envelope(2)),
                List.of(new PlacementChange.Join(2, List.of(new Node(2, 0, "127.0.0.1", 1, 2))).envelope(1)),
                List.of(
                        BackupCommandType.MARK.envelope(7),
                        BackupCommandType.BEGIN_RESTORE.envelope(7),
                        BackupCommandType.LOAD.envelope(7, Footprint.writesObject("0", "big"), pieces),
                        BackupCommandType.END_RESTORE.envelope(7)));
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
