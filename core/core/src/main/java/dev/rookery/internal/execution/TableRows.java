package dev.rookery.internal.execution;

import static java.util.Objects.requireNonNull;

import dev.rookery.Rows;
import dev.rookery.internal.table.NameFormat;
import org.jspecify.annotations.Nullable;

/** One transaction's access to one table under one key. A row is the object that has the row's encoded name. */
final class TableRows<N, R> extends RowRange<N, R> implements Rows<N, R> {
    TableRows(Transaction transaction, NameFormat<N> format, Class<R> rowType, String key) {
        super(transaction, format, rowType, key);
    }

    @Override
    public @Nullable R get(N name) {
        return transaction.readAt(rowType, key, encode(name));
    }

    @Override
    public R getExisting(N name) {
        return transaction.existingAt(rowType, key, encode(name), false);
    }

    @Override
    public R write(N name) {
        return transaction.writeAt(rowType, key, encodeChecked(name));
    }

    @Override
    public R writeExisting(N name) {
        return transaction.existingAt(rowType, key, encode(name), true);
    }

    @Override
    public void put(N name, R row) {
        transaction.putAt(key, encodeChecked(name), rowType.cast(requireNonNull(row, "row")));
    }

    @Override
    public void delete(N name) {
        transaction.putAt(key, encode(name), null);
    }

    /** For a row that may be new. A row whose name does not come back could be neither scanned nor restored. */
    private String encodeChecked(N name) {
        String encoded = encode(name);
        transaction.guarded(() -> {
            format.requireReadable(encoded);
            return null;
        });
        return encoded;
    }

    private String encode(N name) {
        transaction.requireRunning();
        return format.encode(name);
    }
}
