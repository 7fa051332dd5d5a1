package dev.rookery.partitioning;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Large objects that change a little at a time. A key's first character is its partition, and its second its class. */
final class Documents extends StateMachine {
    static final int BYTES = 100_000;

    static class Document extends PRObject {
        byte[] body = new byte[BYTES];
        int version;
    }

    /** For keys such as {@code 1d}. */
    static final class Diffing extends Document {
        @Override
        protected byte[] getDiff(PRObject older) {
            return new byte[] {(byte) (version - ((Document) older).version)};
        }

        @Override
        protected void updateFromDiff(byte[] diff) {
            version += diff[0];
        }
    }

    /** For keys such as {@code 1w}. Its diff is wrong. */
    static final class Forgetful extends Document {
        @Override
        protected byte[] getDiff(PRObject older) {
            return new byte[0];
        }

        @Override
        protected void updateFromDiff(byte[] diff) {}
    }

    static final class Note extends PRObject {
        final List<Integer> versions = new ArrayList<>();
    }

    /** Makes a new version, once the test's gate lets it. It has partition 0 as a destination too, if it is shared. */
    record Edit(String key, boolean shared) implements Command<Integer> {
        @Override
        public Footprint footprint() {
            return shared ? Footprint.writes(key, "0") : Footprint.writes(key);
        }
    }

    /** Adds a document's version to its note on partition 0, and returns all that the note holds. */
    record Cite(String key) implements Command<List<Integer>> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key).and(Footprint.writesObject("0notes", key));
        }
    }

    /** @param onCite hears the key and the version in each run of a {@link Cite}, also in one that is undone */
    Documents(Runnable gate, Consumer<String> onCite) {
        List.of(Document.class, Diffing.class, Forgetful.class, Note.class).forEach(this::stores);
        on(Edit.class, edit -> {
            gate.run();
            return ++write(classOf(edit.key()), edit.key()).version;
        });
        on(Cite.class, cite -> {
            int version = read(Document.class, cite.key()).version;
            onCite.accept(cite.key() + "@" + version);
            List<Integer> versions = write(Note.class, "0notes", cite.key()).versions;
            versions.add(version);
            return versions;
        });
    }

    @Override
    public PartitioningOracle oracle() {
        return key -> key.charAt(0) - '0';
    }

    private static Class<? extends Document> classOf(String key) {
        return switch (key.charAt(1)) {
            case 'd' -> Diffing.class;
            case 'w' -> Forgetful.class;
            default -> Document.class;
        };
    }
}
