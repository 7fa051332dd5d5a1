package dev.rookery.apps.authkv;

import static java.util.Objects.requireNonNull;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.apps.Identity;
import dev.rookery.internal.apps.SignedPayload;
import dev.rookery.scheduling.Footprint;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The authenticated key-value store of "Exploiting Concurrency in Sharded Parallel State Machine Replication" (section
 * 6.8).
 *
 * <p>Each identity has its own key space, so nobody can claim another's key. An entry has a version, which starts at 0
 * and which each write raises by one. A request signs the version that it is meant for, and has no effect at any other.
 * So a replayed write is not applied twice, and a replayed read never shows a later value. A request that its owner did
 * not sign fails with a {@link SecurityException}.
 */
public final class AuthenticatedStore extends StateMachine {
    /**
     * The result of a request.
     *
     * @param done false if the request was for another version; sign it again for {@code version}
     * @param version the entry's version after the request
     * @param value for a read that was done, the value, if there is one
     */
    public record Answer(
            boolean done, long version, @Nullable String value) {}

    /** Reads an entry at a version. */
    public record Get(String owner, String key, long version, String signature) implements Command<Answer> {
        public Get {
            SignedPayload.requireAddress(owner);
            requireNonNull(key, "key");
        }

        public static Get signed(Identity owner, String key, long version) {
            return new Get(
                    owner.address(), key, version, owner.sign(new Get(owner.address(), key, version, "").statement()));
        }

        @Override
        public Footprint footprint() {
            return Footprint.reads(replicatedKey(owner, key));
        }

        private byte[] statement() {
            return SignedPayload.of("rookery authkv 1 get", owner, key, version);
        }
    }

    /** Replaces an entry at a version. A null value deletes it; its version stays, or old writes could be replayed. */
    public record Put(
            String owner,
            String key,
            long version,
            @Nullable String value,
            String signature) implements Command<Answer> {
        public Put {
            SignedPayload.requireAddress(owner);
            requireNonNull(key, "key");
        }

        public static Put signed(Identity owner, String key, long version, @Nullable String value) {
            byte[] statement = new Put(owner.address(), key, version, value, "").statement();
            return new Put(owner.address(), key, version, value, owner.sign(statement));
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(replicatedKey(owner, key));
        }

        private byte[] statement() {
            return value == null
                    ? SignedPayload.of("rookery authkv 1 delete", owner, key, version)
                    : SignedPayload.of("rookery authkv 1 put", owner, key, version, value);
        }
    }

    static final class Entry extends PRObject {
        private long version;
        private @Nullable String value;
    }

    public AuthenticatedStore() {
        stores(Entry.class);
        on(Get.class, this::get);
        on(Put.class, this::replace);
    }

    /** The replicated key of an entry. All addresses have the same length, so no two owners share a key. */
    static String replicatedKey(String owner, String key) {
        return owner + "/" + key;
    }

    private Answer get(Get get) {
        SignedPayload.verify(get.owner(), get.statement(), get.signature());
        Entry entry = entry(get.owner(), get.key());
        boolean current = entry.version == get.version();
        return new Answer(current, entry.version, current ? entry.value : null);
    }

    private Answer replace(Put put) {
        SignedPayload.verify(put.owner(), put.statement(), put.signature());
        long version = entry(put.owner(), put.key()).version;
        if (version != put.version()) {
            return new Answer(false, version, null);
        }
        Entry next = new Entry();
        next.version = version + 1;
        next.value = put.value();
        put(replicatedKey(put.owner(), put.key()), next);
        return new Answer(true, next.version, null);
    }

    private Entry entry(String owner, String key) {
        return Objects.requireNonNullElseGet(read(Entry.class, replicatedKey(owner, key)), Entry::new);
    }
}
