package dev.rookery.internal.schema;

import dev.rookery.internal.table.NameFormat;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A table that a service's constructor declares.
 *
 * @param rows the wire names of its rows' classes
 * @param components those of its rows' names
 */
public record TableSchema(String name, List<String> rows, List<NameFormat.Component> components) {
    public TableSchema {
        rows = rows.stream().sorted().toList();
        components = List.copyOf(components);
    }

    boolean readsNamesOf(TableSchema stored) {
        return components.size() == stored.components.size()
                && IntStream.range(0, components.size())
                        .allMatch(i -> components.get(i).reads(stored.components.get(i), components.size() == 1));
    }
}
