package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.codec.ReferenceResolver;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.store.ObjectReader;
import dev.rookery.internal.store.Timer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decodes and converts a service's stored objects. An object's encoding is its class's wire name, then its fields. Thread-safe. */
public final class ObjectCodec {
    private final TypeRegistry declarations;

    /** See {@link CommandExecutor#intercept}. */
    @Nullable
    CommandInterceptor interceptor;

    ObjectCodec(TypeRegistry declarations) {
        this.declarations = declarations;
    }

    /**
     * Checks an object that has come without a schema, or in a backup, and returns it as this version encodes it.
     */
    public ByteSlice restore(String key, String name, ByteSlice encoded, EncodingOrigin source) {
        try {
            declarations.tables().checkStored(name, declarations.typeOf(encoded).type());
            ByteSlice recoded = recode(key, name, encoded, source);
            if (interceptor != null) {
                interceptor.restored(key, name, encoded, recoded);
            }
            Timer timer = Timer.decode(name, recoded);
            return timer == null
                    ? recoded
                    : timer.withPayload(recode(timer.command(), source)).encode();
        } catch (CodecException e) {
            throw new ReplicaFatalError(
                    "This version of the service cannot read what is stored at " + Transaction.describe(key, name)
                            + ". " + e.getMessage(),
                    e);
        }
    }

    /**
     * As {@link #restore}, but an object of a class that the service migrates is replaced by its rows.
     *
     * @return the encodings to store under the key, by name. They lack the given name exactly if the object migrates.
     */
    public Map<String, ByteSlice> load(String key, String name, ByteSlice encoded, EncodingOrigin source) {
        Map<String, ByteSlice> rows = declarations.migrations().rowsOf(declarations, key, name, encoded);
        return rows == null ? Map.of(name, restore(key, name, encoded, source)) : rows;
    }

    /** Throws a {@link CodecException} unless a handler could use this object as it is stored. */
    public void requireReadable(String key, String name, ByteSlice encoded) {
        Timer timer = Timer.decode(name, encoded);
        if (timer != null) {
            recode(timer.command(), EncodingOrigin.TRIAL);
        } else if (!declarations.migrations().appliesTo(name, encoded)) {
            declarations.tables().checkStored(name, declarations.typeOf(encoded).type());
            recode(key, name, encoded, EncodingOrigin.TRIAL);
        }
    }

    public boolean hasMigrations() {
        return !declarations.migrations().isEmpty();
    }

    /** Stops a load in which a migrated row and another would replace each other. */
    public void requireVacant(ObjectReader store, String key, String name) {
        if (declarations.migrations().mayWrite(name) && store.get(key, name) != null) {
            throw new ReplicaFatalError(RowMigrations.collision(key, name), null);
        }
    }

    /** The diff from the older encoding to the current one; null unless the class supplies a smaller diff that reproduces the current encoding. */
    public @Nullable ByteSlice diff(ByteSlice older, ByteSlice current) {
        if (!declarations.typeOf(current).hasDiffs()) {
            return null;
        }
        try {
            ReferenceResolver references = new IdentityMap.Detached(declarations);
            Object base = decode(declarations.typeOf(older), older, references);
            ObjectHeader newer = (ObjectHeader) decode(declarations.typeOf(current), current, references);
            byte[] diff = base.getClass() == newer.getClass() ? newer.getDiff((PRObject) base) : null;
            return diff != null
                            && diff.length < current.length()
                            && patch(older, ByteSlice.of(diff)).equals(current)
                    ? ByteSlice.of(diff)
                    : null;
        } catch (RuntimeException wholeObjectInstead) {
            return null;
        }
    }

    /** The reverse of {@link #diff}. */
    public ByteSlice patch(ByteSlice older, ByteSlice diff) {
        ReferenceResolver references = new IdentityMap.Detached(declarations);
        TypeRegistry.StoredType type = declarations.typeOf(older);
        Object object = decode(type, older, references);
        ((ObjectHeader) object).updateFromDiff(diff.toArray());
        return type.codec().encodeNamed(object, references);
    }

    /**
     * The schema fits, so only the service's own code can fail, such as a migration or a constructor. That fails the
     * command with a {@link CodecException}, alike at every replica of this build.
     */
    Object decode(TypeRegistry.StoredType type, ByteSlice encoded, @Nullable ReferenceResolver references) {
        return type.decode(encoded, references, EncodingOrigin.PEER);
    }

    /** Encodes an object again, with this version of its class. It fails with a {@link CodecException}. */
    ByteSlice recode(String key, String name, ByteSlice original, EncodingOrigin source) {
        TypeRegistry.StoredType type = declarations.typeOf(original);
        if (!declarations.isLinked(type)) {
            return type.codec().encodeNamed(type.decode(original, null, source));
        }
        ReferenceResolver references = new IdentityMap.Detached(declarations) {
            /** Only the object being encoded has no handle. It is met here if a new field is initialized to {@code this}. */
            @Override
            public Target targetOf(PRObject object) {
                return ((ObjectHeader) object).handle == null
                        ? new Target(key, name, type.codec().name())
                        : super.targetOf(object);
            }
        };
        return type.codec().encodeNamed(type.decode(original, references, source), references);
    }

    ByteSlice recode(Envelope command, EncodingOrigin source) {
        TypeCodec codec = declarations.knownCommand(command.type()).command();
        return codec.encode(
                source == EncodingOrigin.STORAGE
                        ? codec.decode(command.payload())
                        : codec.decodeObject(command.payload(), null, source.unknownFields));
    }
}
