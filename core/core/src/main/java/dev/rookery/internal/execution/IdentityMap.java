package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.ReferenceResolver;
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
 * <p>Such objects are stored as {@link EncodedObject}s, and each transaction decodes its own instances, one for each
 * key and name. A reference decodes to a hollow instance, which is loaded when woven code first touches it. At the end,
 * the objects whose encoding has changed are stored again. So no instance outlives a transaction, and a handler cannot
 * tell whether an object is local or remote, or whether its replica was restored or has undone a command: it always
 * starts from the same bytes.
 */
final class IdentityMap implements ReferenceResolver {
    private final Transaction transaction;
    private final CommandExecutor executor;
    private final TypeRegistry declarations;
    private final TransactionView view;
    /** In the order of first use, which is the same at every destination. */
    private final Map<Target, ReferenceHandle> links = new LinkedHashMap<>();

    /** Whether the handler has returned, so that only codecs touch the objects. */
    private boolean saving;

    IdentityMap(Transaction transaction, CommandExecutor executor, TransactionView view) {
        this.transaction = transaction;
        this.executor = executor;
        this.declarations = executor.declared();
        this.view = view;
    }

    @Override
    public Target targetOf(PRObject object) {
        return ReferenceHandle.of(object).target;
    }

    @Override
    public PRObject objectAt(Target target) {
        return linkAt(target).object;
    }

    /** The transaction's instance of the object that the view has under this key and name. */
    PRObject open(String key, String name, EncodedObject packed) {
        ReferenceHandle link = linkAt(new Target(key, name, packed.type.codec().name()));
        if (link.state == ReferenceHandle.State.HOLLOW) {
            fill(link, packed);
        }
        return link.object;
    }

    /** Stores a new object. */
    void adopt(String key, String name, PRObject object) {
        String type = declarations.stored(object.getClass()).codec().name();
        occupy(new ReferenceHandle(new Target(key, name, type), object, this));
    }

    /** Invalidates the instances for a key and name whose object is deleted or replaced. */
    void vacate(String key, String name) {
        for (Class<?> type : declarations.linked()) {
            ReferenceHandle link = links.remove(
                    new Target(key, name, declarations.stored(type).codec().name()));
            if (link != null) {
                link.state = ReferenceHandle.State.GONE;
            }
        }
    }

    void read(ReferenceHandle link, String member) {
        if (link.state == ReferenceHandle.State.GONE || !link.overwritten.contains(member)) {
            fetch(link);
        }
    }

    void write(ReferenceHandle link, @Nullable String method) {
        if (!saving) {
            checkWritable(link, method);
        }
        fetch(link);
    }

    void overwrite(ReferenceHandle link, String field) {
        if (saving || link.state != ReferenceHandle.State.HOLLOW) {
            write(link, null);
            return;
        }
        checkWritable(link, null);
        link.noteOverwritten(field);
        if (LinkedClasses.fields(link.object.getClass()).stream()
                .allMatch(each ->
                        Modifier.isTransient(each.getModifiers()) || link.overwritten.contains(each.getName()))) {
            occupy(link);
        }
    }

    /** Writes the objects that the handler has changed to the view. */
    void save() {
        for (ReferenceHandle link : List.copyOf(links.values())) {
            if (!link.overwritten.isEmpty()) {
                fetch(link);
            }
        }
        saving = true;
        for (ReferenceHandle link : links.values()) {
            if (link.state == ReferenceHandle.State.FULL) {
                save(link);
            }
        }
    }

    boolean isOpenToThisThread() {
        return executor.isRunning(transaction);
    }

    private void save(ReferenceHandle link) {
        TypeRegistry.StoredType type = declarations.stored(link.object.getClass());
        ByteSlice now = type.codec().encodeNamed(link.object, this);
        ByteSlice original = link.original;
        if (original != null
                && (now.equals(original)
                        || (!mayWrite(link)
                                && now.equals(executor.recode(link.target, original, EncodingOrigin.PEER))))) {
            return;
        }
        checkWritable(link, null);
        // Decode and encode once more, so that a value that no later command could decode fails this command. Also, a
        // set that holds an object and its replacement has one element once decoded, so only the second encoding
        // matches what a restored replica has.
        view.set(
                link.target.key(),
                link.target.name(),
                new EncodedObject(type, executor.recode(link.target, now, EncodingOrigin.PEER)));
    }

    private ReferenceHandle linkAt(Target target) {
        return links.computeIfAbsent(
                target, unused -> new ReferenceHandle(target, declarations.create(target.type()), this));
    }

    /**
     * Stores an object whose whole value this transaction creates. Until the object is saved, the view knows only its
     * class.
     */
    private void occupy(ReferenceHandle link) {
        Target target = link.target;
        vacate(target.key(), target.name());
        links.put(target, link);
        link.state = ReferenceHandle.State.FULL;
        ByteSlice classOnly = new Encoder().text(target.type()).done();
        view.set(
                target.key(), target.name(), new EncodedObject(declarations.stored(link.object.getClass()), classOnly));
    }

    private void fetch(ReferenceHandle link) {
        if (link.state == ReferenceHandle.State.FULL) {
            return;
        }
        Target target = link.target;
        transaction.guarded(() -> {
            if (saving) {
                throw link.outOfReach();
            }
            if (link.state == ReferenceHandle.State.GONE) {
                throw new IllegalStateException("The command used " + link
                        + " after it deleted or replaced that object; take what it needs first.");
            }
            PRObject found =
                    transaction.access(target.key(), target.name(), false, () -> view.get(target.key(), target.name()));
            if (!(found instanceof EncodedObject packed) || packed.type.type() != link.object.getClass()) {
                throw new IllegalStateException("A reference leads to " + link + ", which has been "
                        + (found == null ? "deleted" : "replaced by an object of another class")
                        + "; clear the references to an object when it goes.");
            }
            fill(link, packed);
            return null;
        });
    }

    @SuppressWarnings("ReferenceEquality") // A field that the encoding lacks may start as this.
    private void fill(ReferenceHandle link, EncodedObject packed) {
        PRObject decoded = executor.unpack(packed.bytes, this);
        try {
            for (Field field : LinkedClasses.fields(decoded.getClass())) {
                if (!link.overwritten.contains(field.getName())) {
                    Object value = field.get(decoded);
                    field.set(link.object, value == decoded ? link.object : value);
                }
            }
        } catch (IllegalAccessException e) {
            throw new ReplicaFatalError("The fields of " + link + " cannot be set.", e);
        }
        // The constructor may have let the temporary instance escape, say into a lambda. A change to that instance
        // would be lost, so make any use of it fail.
        ((ObjectHeader) decoded).link = new ReferenceHandle(link.target, decoded, null);
        link.original = packed.bytes;
        link.state = ReferenceHandle.State.FULL;
    }

    private boolean mayWrite(ReferenceHandle link) {
        link.mayWrite = link.mayWrite || transaction.allowsWrite(link.target.key(), link.target.name());
        return link.mayWrite;
    }

    private void checkWritable(ReferenceHandle link, @Nullable String method) {
        if (!mayWrite(link)) {
            String act = method == null ? "changed " : "called " + method + "() on ";
            String cure = method == null ? "" : ", or mark the method @ReadOnly";
            transaction.guarded(() -> {
                throw new IllegalStateException(transaction.commandType() + " " + act + link
                        + ", which its footprint does not write; declare that in footprint()" + cure + ".");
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
