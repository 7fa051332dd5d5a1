package dev.rookery.partitioning;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.rookery.Command;
import dev.rookery.Independent;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;

/** The service of the directories that {@link OldLogs} wrote. Never change what it stores, or what an action does. */
final class OldLogService extends StateMachine {
    enum Action {
        INCREMENT,
        INCREMENT_AND_FAIL,
        INCREMENT_AFTER_READ,
        DELETE,
        SHARE_ITEMS,
        ADD_ITEM,
        ADD_BEHIND_VIEW,
        FREEZE_ITEMS,
        REPLACE_ITEMS,
        HOLD_TWICE,
        CHANGE_ARRAY,
        CACHE,
        COUNT_IN_TRANSIENT,
        EMIT_TRANSIENT,
        CLEAR_NICKNAME,
        PLACE_ORDER,
        SHIP_ORDER,
        PUT_CONSTANT,
        SET_SECRET,
        SET_SECRET_AND_FAIL,
        APPEND,
        APPEND_AND_FAIL,
        SET_TIMER,
        ROTATE_ROWS,
        WRITE_ROWS_IN_TURN
    }

    /** Acts on the last key. */
    record Act(Action action, List<String> keys) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    record SetItems(List<String> keys, List<String> items) implements Independent<Integer, Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }

        @Override
        public Integer combine(SortedMap<String, Integer> parts) {
            return parts.size();
        }
    }

    record Show(String key) implements Command<String> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    record Counted(long count) {}

    record Order(List<String> lines) {
        Order {
            if (lines.isEmpty()) {
                throw new IllegalArgumentException("An order needs a line.");
            }
        }
    }

    static final class Thing extends PRObject {
        long count;
        List<String> items = new ArrayList<>();
        long[] first = new long[1];
        long[] second = new long[1];
        Optional<String> nickname = Optional.empty();
        Order order;
        transient long visits;
        transient Long itemCount;
    }

    static final class Viewer extends PRObject {
        List<String> items = new ArrayList<>();
        List<String> view = Collections.unmodifiableList(items);
    }

    static final class Login extends PRObject {
        @JsonIgnore
        String secret;
    }

    static final class Journal extends PRObject {
        final List<String> lines = new ArrayList<>();

        @Override
        protected Runnable prepareUndo() {
            int size = lines.size();
            return () -> lines.subList(size, lines.size()).clear();
        }
    }

    private final Thing constant = new Thing();

    OldLogService() {
        List.of(Thing.class, Viewer.class, Login.class, Journal.class).forEach(this::stores);
        emits(Counted.class);
        on(
                Act.class,
                act -> act(
                        act.action(),
                        act.keys().get(0),
                        act.keys().get(act.keys().size() - 1)));
        onEachKey(SetItems.class, (set, key) -> {
            thing(key).items = set.items();
            return set.items().size();
        });
        on(Show.class, show -> {
            PRObject object = read(PRObject.class, show.key());
            return object instanceof Thing thing
                    ? thing.count + " " + thing.items + " "
                            + scan(Thing.class, show.key()).keySet()
                    : object instanceof Journal journal ? journal.lines.toString() : "nothing";
        });
    }

    /** The key {@code a1} is in slot 1. */
    @Override
    public PartitioningOracle oracle() {
        return key -> key.charAt(1) - '0';
    }

    private long act(Action action, String other, String key) {
        switch (action) {
            case INCREMENT -> thing(key).count++;
            case INCREMENT_AND_FAIL -> fail(thing(key).count++);
            case INCREMENT_AFTER_READ -> read(Thing.class, key).count++;
            case DELETE -> delete(key);
            case SHARE_ITEMS -> thing(key).items = thing(other).items;
            case ADD_ITEM -> thing(key).items.add("added");
            case ADD_BEHIND_VIEW -> {
                Viewer viewer = write(Viewer.class, key);
                viewer.items.add("added");
                return viewer.view.size();
            }
            case FREEZE_ITEMS -> thing(key).items = List.of("frozen");
            case REPLACE_ITEMS -> thing(key).items = List.copyOf(thing(other).items);
            case HOLD_TWICE -> thing(key).second = thing(key).first;
            case CHANGE_ARRAY -> thing(key).first[0]++;
            case CACHE -> {
                Thing thing = read(Thing.class, key);
                thing.itemCount = thing.itemCount == null ? thing.items.size() : thing.itemCount;
                return thing.itemCount;
            }
            case COUNT_IN_TRANSIENT -> {
                return ++thing(key).visits;
            }
            case EMIT_TRANSIENT -> emit(key, new Counted(++thing(key).visits));
            case CLEAR_NICKNAME -> thing(key).nickname = null;
            case PLACE_ORDER -> thing(key).order = new Order(new ArrayList<>(List.of("book")));
            case SHIP_ORDER -> thing(key).order.lines().clear();
            case PUT_CONSTANT -> put(key, constant);
            case SET_SECRET -> write(Login.class, key).secret = "secret";
            case SET_SECRET_AND_FAIL -> {
                write(Login.class, key).secret = "other";
                fail("a new secret");
            }
            case APPEND -> write(Journal.class, key).lines.add("line");
            case APPEND_AND_FAIL -> fail(write(Journal.class, key).lines.add("undone"));
            case SET_TIMER -> setTimer(key, "t", now(), new Act(Action.INCREMENT, List.of(key)));
            case ROTATE_ROWS -> {
                put(key, "row" + thing(key).count++, new Thing());
                SortedMap<String, Thing> rows = scan(Thing.class, key, "", null, 3);
                if (rows.size() == 3) {
                    delete(key, rows.firstKey());
                }
                return scan(Thing.class, key, "", null, 2).size();
            }
            case WRITE_ROWS_IN_TURN -> {
                for (int row = 0; row < 4; row++) {
                    thing(key).count += ++write(Thing.class, other, "row" + row).count;
                    thing(other).count += ++write(Thing.class, key, "row" + row).count;
                }
            }
        }
        return 0;
    }

    private Thing thing(String key) {
        return write(Thing.class, key);
    }

    private static void fail(Object afterChange) {
        throw new IllegalStateException("Refused after " + afterChange + ".");
    }
}
