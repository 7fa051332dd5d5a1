package dev.rookery;

import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * One key's rows of a {@link Table}, and the {@link Range} of them all. The footprint must cover the key, or for the
 * methods declared here {@linkplain Table#writesRow the row}. Only the library implements this interface.
 */
public interface Rows<N, R> extends Range<N, R> {
    /** The row, or null. The caller must not change it. */
    @Nullable
    R get(N name);

    /** As {@link #get}, but throws {@link NoSuchElementException} if there is none. */
    R getExisting(N name);

    /**
     * The row, to be changed in place. If there is none, it is created. A row that is a record cannot be changed, so
     * {@link #put} another.
     */
    R write(N name);

    /** As {@link #write}, but throws {@link NoSuchElementException} if there is none. */
    R writeExisting(N name);

    /** Stores a new row, in place of any that has the name. It fetches nothing from another partition. */
    void put(N name, R row);

    /** Removes the row, if there is one. */
    void delete(N name);
}
