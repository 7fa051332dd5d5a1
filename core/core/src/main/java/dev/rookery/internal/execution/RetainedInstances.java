package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import dev.rookery.internal.codec.ReferenceResolver;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives a transaction the instances that earlier commands have left, as the first release did, in place of copies of its
 * own. Only the check of that release's logs uses it.
 */
public interface RetainedInstances {
    /** The instance under this key and name. {@code decode} makes one from the bytes that the view gave. */
    PRObject instance(String key, String name, Supplier<PRObject> decode);

    /** The handler is about to change the object. {@code ownUndo} calls its {@code prepareUndo}. */
    void beginChange(String key, String name, PRObject object, Supplier<@Nullable Runnable> ownUndo);

    /** The handler has returned, and has stored or changed the object. */
    void save(String key, String name, PRObject object);

    /** As {@link #save}, for an object of a linked class that the handler may have changed. */
    void saveLinked(String key, String name, PRObject object, ReferenceResolver references);
}
