package dev.rookery.internal.execution;

import static java.util.Objects.requireNonNull;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.ReferenceResolver;
import dev.rookery.internal.codec.UnknownFieldHolder;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One transaction's instances of linked classes: the interception of S-SMR's Eyrie (Bezerra, Pedone and van Renesse,
 * section V).
 *
 * <p>The {@link WorkingSet} leaves such objects to this map, which has one instance for each key and name. A reference
 * decodes to a hollow instance, which is loaded when woven code first touches it. At the end, the objects whose encoding
 * has changed are stored again.
 */
final class IdentityMap implements ReferenceResolver {
    private final Transaction transaction;
    private final CommandExecutor executor;
    private final TypeRegistry declarations;
    private final WorkingSet workingSet;
    /** In the order of first use, which is the same at every destination. */
    private final Map<Target, ReferenceHandle> handles = new LinkedHashMap<>();

    /** Whether the handler has returned, so that only codecs touch the objects. */
    private boolean saving;

    IdentityMap(Transaction transaction, CommandExecutor executor, WorkingSet workingSet) {
        this.transaction = transaction;
        this.executor = executor;
        this.declarations = executor.declared();
        this.workingSet = workingSet;
    }

    @Override
    public Target targetOf(PRObject object) {
        return ReferenceHandle.of(object).target;
    }

    @Override
    public PRObject objectAt(Target target) {
        return handleAt(target).object;
    }

    /** The transaction's instance of the object that is stored under this key and name. */
    PRObject open(String key, String name, TypeRegistry.StoredType type, ByteSlice stored) {
        ReferenceHandle handle = handleAt(new Target(key, name, type.codec().name()));
        if (handle.state == ReferenceHandle.State.HOLLOW) {
            load(handle, type, stored);
        }
        return handle.object;
    }

    /** Stores a new object. */
    void adopt(String key, String name, PRObject object) {
        String type = declarations.stored(object.getClass()).codec().name();
        storeNew(new ReferenceHandle(new Target(key, name, type), object, this));
    }

    /** Invalidates the instances for a key and name whose object is deleted or replaced. */
    void invalidate(String key, String name) {
        for (Class<?> type : declarations.linked()) {
            ReferenceHandle handle = handles.remove(
                    new Target(key, name, declarations.stored(type).codec().name()));
            if (handle != null) {
                handle.state = ReferenceHandle.State.GONE;
            }
        }
    }

    void read(ReferenceHandle handle, String member) {
        if (handle.state == ReferenceHandle.State.GONE || !handle.overwritten.contains(member)) {
            fetch(handle);
        }
    }

    void write(ReferenceHandle handle, @Nullable String method) {
        if (!saving) {
            checkWritable(handle, method);
        }
        fetch(handle);
    }

    void overwrite(ReferenceHandle handle, String field) {
        if (saving || handle.state != ReferenceHandle.State.HOLLOW) {
            write(handle, null);
            return;
        }
        checkWritable(handle, null);
        handle.noteOverwritten(field);
        if (LinkedClasses.fields(handle.object.getClass()).stream()
                .allMatch(each ->
                        Modifier.isTransient(each.getModifiers()) || handle.overwritten.contains(each.getName()))) {
            storeNew(handle);
        }
    }

    /** Writes the objects that the handler has changed to the view. */
    void save(TransactionView view) {
        for (ReferenceHandle handle : List.copyOf(handles.values())) {
            if (!handle.overwritten.isEmpty()) {
                fetch(handle);
            }
        }
        saving = true;
        for (ReferenceHandle handle : handles.values()) {
            if (handle.state == ReferenceHandle.State.FULL) {
                save(handle, view);
            }
        }
    }

    boolean isOpenToThisThread() {
        return executor.isRunning(transaction);
    }

    private void save(ReferenceHandle handle, TransactionView view) {
        RetainedInstances retained = view.retained();
        if (retained != null && mayWrite(handle)) {
            retained.saveLinked(handle.target.key(), handle.target.name(), handle.object, this);
        }
        TypeRegistry.StoredType type = declarations.stored(handle.object.getClass());
        ByteSlice now = type.codec().encodeNamed(handle.object, this);
        ByteSlice original = handle.original;
        if (original != null
                && (now.equals(original) || (!mayWrite(handle) && now.equals(recode(handle.target, original))))) {
            return;
        }
        checkWritable(handle, null);
        // Decode and encode once more, so that a value that no later command could decode fails this command. Also, a
        // set that holds an object and its replacement has one element once decoded, so only the second encoding
        // matches what a restored replica has.
        view.set(handle.target.key(), handle.target.name(), recode(handle.target, now));
    }

    private ByteSlice recode(Target target, ByteSlice encoded) {
        return executor.objects().recode(target.key(), target.name(), encoded, EncodingOrigin.PEER);
    }

    private ReferenceHandle handleAt(Target target) {
        return handles.computeIfAbsent(
                target, unused -> new ReferenceHandle(target, declarations.create(target.type()), this));
    }

    /**
     * Stores an object whose whole value this transaction creates.
     */
    private void storeNew(ReferenceHandle handle) {
        Target target = handle.target;
        invalidate(target.key(), target.name());
        handles.put(target, handle);
        handle.state = ReferenceHandle.State.FULL;
        workingSet.replace(target.key(), target.name(), declarations.stored(handle.object.getClass()));
    }

    private void fetch(ReferenceHandle handle) {
        transaction.countCall();
        if (handle.state == ReferenceHandle.State.FULL) {
            return;
        }
        Target target = handle.target;
        transaction.guarded(() -> {
            if (saving) {
                throw handle.usedOutsideHandler();
            }
            if (handle.state == ReferenceHandle.State.GONE) {
                throw new IllegalStateException("The command used " + handle
                        + " after it deleted or replaced that object; take what it needs first.");
            }
            WorkingSet.Copy found = requireNonNull(transaction.access(
                    target.key(), target.name(), false, () -> workingSet.get(target.key(), target.name())));
            TypeRegistry.StoredType type = found.type;
            if (type == null || type.type() != handle.object.getClass()) {
                throw new IllegalStateException("A reference leads to " + handle + ", which has been "
                        + (type == null ? "deleted" : "replaced by an object of another class")
                        + "; clear the references to an object when it goes.");
            }
            load(handle, type, found.stored);
            return null;
        });
    }

    @SuppressWarnings("ReferenceEquality") // A field that the encoding lacks may start as this.
    private void load(ReferenceHandle handle, TypeRegistry.StoredType type, ByteSlice stored) {
        PRObject decoded = (PRObject) executor.objects().decode(type, stored, this);
        try {
            for (Field field : LinkedClasses.fields(decoded.getClass())) {
                if (!handle.overwritten.contains(field.getName())) {
                    Object value = field.get(decoded);
                    field.set(handle.object, value == decoded ? handle.object : value);
                }
            }
        } catch (IllegalAccessException e) {
            throw new ReplicaFatalError("The fields of " + handle + " cannot be set.", e);
        }
        // The constructor may have let the temporary instance escape, say into a lambda. A change to that instance
        // would be lost, so make any use of it fail.
        ((ObjectHeader) decoded).handle = new ReferenceHandle(handle.target, decoded, null);
        UnknownFieldHolder.copyUnknownFields(decoded, handle.object);
        handle.original = stored;
        handle.state = ReferenceHandle.State.FULL;
    }

    private boolean mayWrite(ReferenceHandle handle) {
        handle.mayWrite = handle.mayWrite || transaction.allowsWrite(handle.target.key(), handle.target.name());
        return handle.mayWrite;
    }

    private void checkWritable(ReferenceHandle handle, @Nullable String method) {
        if (!mayWrite(handle)) {
            String act = method == null ? "changed " : "called " + method + "() on ";
            String fix = method == null ? "" : ", or mark the method @ReadOnly";
            transaction.guarded(() -> {
                throw new IllegalStateException(transaction.commandType() + " " + act + handle
                        + ", which its footprint does not write; declare that in footprint()" + fix + ".");
            });
        }
    }

    /** For decoding outside a transaction: references keep their targets, but cannot be followed. */
    static class Detached implements ReferenceResolver {
        private final TypeRegistry declarations;
        private final Map<Target, PRObject> objects = new LinkedHashMap<>();

        Detached(TypeRegistry declarations) {
            this.declarations = declarations;
        }

        @Override
        public Target targetOf(PRObject object) {
            return ReferenceHandle.of(object).target;
        }

        @Override
        public PRObject objectAt(Target target) {
            return objects.computeIfAbsent(
                    target, unused -> new ReferenceHandle(target, declarations.create(target.type()), null).object);
        }
    }
}
