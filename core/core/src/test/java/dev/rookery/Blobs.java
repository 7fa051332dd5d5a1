package dev.rookery;

import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.SortedMap;

/** A service whose small commands store any number of bytes. */
public final class Blobs extends StateMachine {
    static final class Blob extends PRObject {
        byte[] bytes = new byte[0];

        @Override
        protected Runnable prepareUndo() {
            byte[] before = bytes;
            return () -> bytes = before;
        }
    }

    /** Replaces the key's blob, or deletes it if the size is negative. */
    public record Put(String key, int size, boolean runsWhenFull) implements Command<Void> {
        public Put(String key, int size) {
            this(key, size, false);
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    /** Changes a blob that stays decoded. */
    public record Resize(String key, int size) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(key);
        }
    }

    public record Move(String from, String to) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(from, to);
        }
    }

    public record PutEach(List<String> keys, int size) implements Independent<Integer, Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }

        @Override
        public Integer combine(SortedMap<String, Integer> parts) {
            return parts.size();
        }
    }

    /** Sets a timer that is due in a second. */
    public record PutLater(Put put) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return put.footprint();
        }
    }

    /** Gives the blob's size, or -1. */
    public record Size(String key) implements Command<Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    public Blobs() {
        stores(Blob.class);
        onVoid(Put.class, put -> store(put.key(), put.size()));
        onVoid(Resize.class, resize -> write(Blob.class, resize.key()).bytes = new byte[resize.size()]);
        onVoid(Move.class, move -> {
            store(move.to(), sizeOf(move.from()));
            delete(move.from());
        });
        onEachKey(PutEach.class, (put, key) -> store(key, put.size()));
        onVoid(PutLater.class, later -> setTimer(later.put().key(), "put", now().plusSeconds(1), later.put()));
        on(Size.class, size -> sizeOf(size.key()));
    }

    private int sizeOf(String key) {
        Blob blob = read(Blob.class, key);
        return blob == null ? -1 : blob.bytes.length;
    }

    private int store(String key, int size) {
        if (size < 0) {
            delete(key);
        } else {
            Blob blob = new Blob();
            blob.bytes = new byte[size];
            put(key, blob);
        }
        return size;
    }
}
