package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.store.DecodedObject;
import dev.rookery.internal.store.NameRange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One transaction's copies of the objects that it touches. Each is decoded when it is first used, and what the handler
 * wrote is encoded at the end. No copy outlives the transaction, so a handler cannot tell whether an object is local or
 * remote, or whether its replica was restored or has undone a command: it always starts from the same bytes.
 */
final class WorkingSet {
    /** What the transaction has under one key and name. */
    static final class Copy {
        final String key;
        final String name;

        /** Null if there is no object. */
        TypeRegistry.@Nullable StoredType type;

        /** The bytes that the view gave; empty if the transaction has not asked for them. */
        ByteSlice stored = ByteSlice.EMPTY;

        /** Null until it is decoded, and for a linked class, whose instances the {@link IdentityMap} has. */
        private @Nullable Object object;

        /** Set if the object stays decoded, and so is not this transaction's own. */
        private @Nullable DecodedObject shared;

        private boolean written;

        private Copy(String key, String name) {
            this.key = key;
            this.name = name;
        }
    }

    /** Most commands touch so few objects that a search is faster than a hash table. */
    private static final int MAX_UNINDEXED = 8;

    private final Transaction transaction;
    private final CommandExecutor executor;
    private final TypeRegistry declarations;
    private final TransactionView view;
    private final @Nullable InPlaceChanges inPlace;
    private final @Nullable RetainedInstances retained;

    /** In the order of first use, which is the same at every destination. */
    private final List<Copy> copies = new ArrayList<>(2);

    /** Marks the instances that this transaction has. An object that stays decoded must not keep the transaction alive. */
    private final Object token = new Object();

    private @Nullable Map<String, Map<String, Copy>> index;
    private @Nullable Map<String, ScanOverlay> changesByKey;
    private @Nullable IdentityMap identityMap;

    WorkingSet(Transaction transaction, CommandExecutor executor, TransactionView view) {
        this.transaction = transaction;
        this.executor = executor;
        this.declarations = executor.declared();
        this.view = view;
        this.inPlace = declarations.hasOwnUndo() ? view.inPlace() : null;
        this.retained = view.retained();
    }

    Copy get(String key, String name) {
        Copy known = find(key, name);
        return known == null ? open(key, name, null) : known;
    }

    /** The copies in the range, in its direction. */
    List<Copy> scan(String key, NameRange range) {
        List<Copy> found = new ArrayList<>();
        ScanOverlay own = changesUnder(key);
        (own == null ? view.scan(key, range) : own.scan(view, key, range)).forEach((name, encoded) -> {
            Copy known = find(key, name);
            found.add(known == null ? open(key, name, encoded) : known);
        });
        if (range.descending()) {
            Collections.reverse(found);
        }
        return found;
    }

    /** The first copy in the range's direction that the transaction has stored, or null. */
    @Nullable
    Copy firstStored(String key, NameRange range) {
        ScanOverlay own = changesUnder(key);
        String name = own == null ? null : own.firstStored(range);
        return name == null ? null : find(key, name);
    }

    /** The instance of a copy that has an object: a {@link PRObject}, or a row that is a record. */
    Object objectOf(Copy copy, TypeRegistry.StoredType type) {
        if (declarations.isLinked(type)) {
            return identityMap().open(copy.key, copy.name, type, copy.stored);
        }
        if (copy.object == null) {
            Object object = retained == null || !PRObject.class.isAssignableFrom(type.type())
                    ? decode(copy, type)
                    : retained.instance(copy.key, copy.name, () -> (PRObject) decode(copy, type));
            // A write-back would give an object in an earlier form other bytes, and only at the replicas that read it.
            if (inPlace != null && type.hasOwnUndo() && type.codec().isEncodingOf(copy.stored, object, null)) {
                copy.shared = inPlace.add(copy.key, copy.name, (PRObject) object, copy.stored);
            }
            copy.object = object;
            if (object instanceof PRObject mutable) {
                own(mutable);
            }
        }
        return copy.object;
    }

    /** Call before the handler may change the instance that {@link #objectOf} gave. */
    void beginChange(Copy copy) {
        if (retained != null && copy.object instanceof PRObject object) {
            retained.beginChange(copy.key, copy.name, object, () -> InPlaceChanges.undoOf(object));
        }
        if (copy.object != null && !copy.written) {
            if (inPlace != null && copy.shared != null && !inPlace.beginChange(copy.shared)) {
                copy.shared = null;
            }
            copy.written = true;
        }
    }

    /** Stores a new object, or with null removes one. */
    void put(String key, String name, @Nullable Object object) {
        TypeRegistry.StoredType type = object == null ? null : declarations.stored(object.getClass());
        if (object instanceof PRObject mutable && type != null) {
            requireNew(mutable, type);
            if (declarations.isLinked(type)) {
                identityMap().adopt(key, name, mutable);
                return;
            }
            own(mutable);
        }
        if (identityMap != null) {
            identityMap.invalidate(key, name);
        }
        replace(key, name, type).object = object;
    }

    /** Notes that the key and name now have a new object of this type, or none. */
    Copy replace(String key, String name, TypeRegistry.@Nullable StoredType type) {
        Copy copy = find(key, name);
        copy = copy == null ? add(new Copy(key, name)) : copy;
        if (inPlace != null && copy.shared != null) {
            inPlace.forget(copy.shared);
        }
        if (copy.object instanceof ObjectHeader header && copy.type != null && !copy.type.hasOwnUndo()) {
            // The instance may now be stored under another name.
            header.owner = null;
        }
        copy.type = type;
        copy.object = null;
        copy.shared = null;
        copy.written = true;
        if (changesByKey != null) {
            noteChange(changesByKey, copy);
        }
        return copy;
    }

    /** Sets what the handler wrote in the view. It fails if an object would not come back, or if one that was only read has changed. */
    void save() {
        if (identityMap != null) {
            identityMap.save(view);
            transaction.throwIfFailed();
        }
        for (Copy copy : copies) {
            if (copy.type == null) {
                if (copy.written) {
                    view.set(copy.key, copy.name, null);
                }
            } else if (copy.object != null && copy.shared == null) {
                save(copy, copy.type.codec(), copy.object);
            }
        }
    }

    private void save(Copy copy, TypeCodec codec, Object object) {
        if (retained != null && object instanceof PRObject mutable) {
            if (copy.written) {
                retained.save(copy.key, copy.name, mutable);
            }
        } else if (copy.written) {
            ByteSlice encoded = codec.encodeChecked(object, null);
            // The linked classes make writes of their own.
            if (copy.stored.length() > 0 && identityMap == null) {
                view.replace(copy.key, copy.name, copy.stored, encoded);
            } else {
                view.set(copy.key, copy.name, encoded);
            }
        } else if (codec.canChange()
                && !codec.isEncodingOf(copy.stored, object, null)
                // Another version of the service may have stored the object, with other fields.
                && !codec.isEncodingOf(
                        executor.objects().recode(copy.key, copy.name, copy.stored, EncodingOrigin.PEER),
                        object,
                        null)) {
            throw new IllegalStateException(transaction.commandType() + " changed the "
                    + object.getClass().getSimpleName() + " at " + Transaction.describe(copy.key, copy.name)
                    + ", which it had only read; get it from write(...), and declare the key as written.");
        }
    }

    /** @param scanned the object's bytes, if a scan has brought them */
    private Copy open(String key, String name, @Nullable ByteSlice scanned) {
        Copy copy = new Copy(key, name);
        copy.shared = inPlace == null ? null : inPlace.find(key, name);
        if (copy.shared != null) {
            copy.object = copy.shared.object();
            copy.type = declarations.stored(copy.object.getClass());
            own(copy.shared.object());
        } else {
            ByteSlice encoded = scanned == null ? view.get(key, name) : scanned;
            if (encoded != null) {
                copy.stored = encoded;
                copy.type = declarations.typeOf(encoded);
            }
        }
        return add(copy);
    }

    private @Nullable Copy find(String key, String name) {
        if (index != null) {
            return index.getOrDefault(key, Map.of()).get(name);
        }
        for (int i = 0; i < copies.size(); i++) {
            Copy copy = copies.get(i);
            if (copy.key.equals(key) && copy.name.equals(name)) {
                return copy;
            }
        }
        return null;
    }

    private Copy add(Copy copy) {
        copies.add(copy);
        if (index != null) {
            addTo(index, copy);
        } else if (copies.size() > MAX_UNINDEXED) {
            Map<String, Map<String, Copy>> built = new HashMap<>();
            copies.forEach(each -> addTo(built, each));
            index = built;
        }
        return copy;
    }

    private static void addTo(Map<String, Map<String, Copy>> index, Copy copy) {
        index.computeIfAbsent(copy.key, unused -> new HashMap<>()).put(copy.name, copy);
    }

    /** Most commands never scan, so the changes are sorted only from the first scan on. */
    private @Nullable ScanOverlay changesUnder(String key) {
        if (changesByKey == null) {
            changesByKey = new HashMap<>();
            for (Copy copy : copies) {
                if (copy.written) {
                    noteChange(changesByKey, copy);
                }
            }
        }
        return changesByKey.get(key);
    }

    private static void noteChange(Map<String, ScanOverlay> changes, Copy copy) {
        changes.computeIfAbsent(copy.key, unused -> new ScanOverlay()).add(copy.name, copy.type != null);
    }

    /** One instance under two names would be one object in this command, and two in the next. */
    private void requireNew(PRObject object, TypeRegistry.StoredType type) {
        ObjectHeader header = object;
        if (header.handle != null
                || token.equals(header.owner)
                || (retained != null && header.retained)
                || (type.hasOwnUndo() && inPlace != null && inPlace.uses(object))) {
            throw new IllegalStateException("This " + object.getClass().getSimpleName()
                    + " has been stored before; put a new object, or change it through write(...).");
        }
    }

    private void own(ObjectHeader object) {
        object.owner = token;
        object.retained |= retained != null;
    }

    private Object decode(Copy copy, TypeRegistry.StoredType type) {
        return executor.objects().decode(type, copy.stored, null);
    }

    private IdentityMap identityMap() {
        if (identityMap == null) {
            identityMap = new IdentityMap(transaction, executor, this);
        }
        return identityMap;
    }
}
