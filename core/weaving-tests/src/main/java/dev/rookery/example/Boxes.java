package dev.rookery.example;

import static java.util.Objects.requireNonNull;

import dev.rookery.Command;
import dev.rookery.PartitioningOracle;
import dev.rookery.Ref;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Runs one action per command on two keys: a near key on partition 0, whose box refers to a far key on partition 1. */
@SuppressWarnings("ReferenceEquality") // Within a command, each stored object has one instance.
final class Boxes extends StateMachine {
    enum Act {
        SET_UP,
        SHOW,
        SHOW_CONTENT,
        COMPARE,
        ASSIGN,
        ASSIGN_THEN_THROW,
        ASSIGN_AND_CATCH,
        CALL_UNMARKED,
        CHEAT,
        CHANGE_LEAKED_LIST,
        DELETE,
        DELETE_THEN_USE,
        REPLACE,
        REPLACE_THEN_USE,
        REPLACE_BY_OTHER_CLASS,
        REFER_TO_UNSTORED,
        HASH_THROUGH_REFERENCE,
        USE_ON_OTHER_THREAD,
        SCAN,
        OVERWRITE_NOTE,
        RETITLE_NOTE,
        SHOUT_NOTE,
        DELETE_NOTE,
        STORE_TALLY
    }

    enum Reach {
        NEAR,
        READ_BOTH,
        WRITE_BOTH,
        EVERYTHING
    }

    record Try(Act act, Reach reach, String id) implements Command<String> {
        String near() {
            return "0/" + id;
        }

        String far() {
            return "1/" + id;
        }

        @Override
        public Footprint footprint() {
            return switch (reach) {
                case NEAR -> Footprint.writes(near());
                case READ_BOTH -> Footprint.reads(near(), far());
                case WRITE_BOTH -> Footprint.writes(near(), far());
                case EVERYTHING -> Footprint.everything();
            };
        }
    }

    private static final String CONTENT = "content";

    Boxes() {
        stores(Box.class);
        stores(Box.Note.class);
        stores(Tally.class);
        on(Try.class, command -> command.act() == Act.SET_UP ? setUp(command) : run(command));
    }

    @Override
    public PartitioningOracle oracle() {
        return key -> key.charAt(0) - '0';
    }

    private String setUp(Try command) {
        Box near = write(Box.class, command.near());
        Box far = box(7);
        put(command.far(), far);
        far.other = near;
        near.other = far;
        near.maybe = Optional.of(far);
        near.array = new Box[] {far};
        near.labels.add(new Box.Label("far", far));
        near.groups.put("both", List.of(near, far));
        near.set.add(far);
        Box.Note note = write(Box.Note.class, command.far(), CONTENT);
        note.replace("old", "text");
        near.content = note;
        return "";
    }

    private String run(Try command) {
        Box near = requireNonNull(read(Box.class, command.near()));
        Box far = requireNonNull(near.other);
        Box.Content content = requireNonNull(near.content);
        switch (command.act()) {
            case SHOW -> {
                return far + " with " + far.labels().size() + " labels";
            }
            case SHOW_CONTENT -> {
                return content.show();
            }
            case COMPARE -> {
                Stream<Box> ways = Stream.of(
                        near.maybe.orElseThrow(),
                        near.array[0],
                        near.labels.get(0).box(),
                        requireNonNull(near.groups.get("both")).get(1),
                        read(Box.class, command.far()));
                return ways.filter(way -> way == far).count() + " " + near.set.contains(far) + " " + (far.other == near)
                        + " " + (far == near);
            }
            case ASSIGN -> far.number = 8;
            case ASSIGN_THEN_THROW -> {
                far.number = 8;
                near.other = near;
                delete(command.far(), CONTENT);
                throw new IllegalArgumentException("No.");
            }
            case ASSIGN_AND_CATCH -> {
                try {
                    far.number = 8;
                } catch (IllegalStateException e) {
                    return "caught";
                }
            }
            case CALL_UNMARKED -> {
                return "got " + far.unmarked();
            }
            case CHEAT -> far.cheat();
            case CHANGE_LEAKED_LIST -> far.labels().add(new Box.Label("near", near));
            case DELETE -> delete(Ref.of(far).key());
            case DELETE_THEN_USE -> {
                delete(command.far());
                far.number = 8;
            }
            case REPLACE -> put(command.far(), box(9));
            case REPLACE_THEN_USE -> {
                put(command.far(), box(9));
                return far.toString();
            }
            case REPLACE_BY_OTHER_CLASS -> put(command.far(), new Tally());
            case REFER_TO_UNSTORED -> near.other = box(9);
            case HASH_THROUGH_REFERENCE -> near.peeks.add(new Box.Peek(far));
            case USE_ON_OTHER_THREAD -> {
                return CompletableFuture.supplyAsync(far::toString, task -> new Thread(task).start())
                        .join();
            }
            case SCAN -> {
                Tally added = new Tally();
                put(command.far(), "tally", added);
                List<Box.Content> found = List.copyOf(
                        scan(Box.Content.class, command.far(), "", null, 9).values());
                return String.valueOf(found.equals(List.of(content, added)));
            }
            case OVERWRITE_NOTE -> ((Box.Note) content).replace("new", "words");
            case RETITLE_NOTE -> ((Box.Note) content).retitle("new");
            case SHOUT_NOTE -> ((Box.Note) content).shout();
            case DELETE_NOTE -> delete(command.far(), CONTENT);
            case STORE_TALLY -> {
                Tally tally = write(Tally.class, command.far(), "tally");
                tally.count = 3;
                near.content = tally;
            }
            case SET_UP -> throw new IllegalArgumentException("It is set up already.");
        }
        return "";
    }

    private static Box box(int number) {
        Box box = new Box();
        box.number = number;
        return box;
    }
}
