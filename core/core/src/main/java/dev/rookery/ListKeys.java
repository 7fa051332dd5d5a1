package dev.rookery;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;

/**
 * One page of the keys, in ascending order. Every service has this command. Each page is an {@link Audit} of its own.
 *
 * @param from the lowest key that the page may hold
 * @param limit the most keys on the page, from 1 to 10,000
 */
@WireName("rookery.ListKeys")
public record ListKeys(String from, int limit) implements Audit<List<String>, List<String>> {
    public ListKeys {
        requireNonNull(from, "from");
        if (limit < 1 || limit > 10_000) {
            throw new IllegalArgumentException("A page has 1 to 10000 keys, not " + limit + ".");
        }
    }

    /** The command for the page that follows {@code page}, this command's result; empty if that was the last page. */
    public Optional<ListKeys> after(List<String> page) {
        return page.size() < limit
                ? Optional.empty()
                : Optional.of(new ListKeys(page.get(page.size() - 1) + '\0', limit));
    }

    /** The same page, of only the keys that start with {@code prefix}. */
    public WithPrefix withPrefix(String prefix) {
        return new WithPrefix(prefix, this);
    }

    @Override
    public List<String> combine(List<List<String>> parts) {
        return parts.stream().flatMap(List::stream).sorted().limit(limit).toList();
    }

    /** One page of the keys that start with a prefix. Every service has this command too. */
    @WireName("rookery.ListKeysWithPrefix")
    public record WithPrefix(String prefix, ListKeys page) implements Audit<List<String>, List<String>> {
        public WithPrefix {
            requireNonNull(prefix, "prefix");
            requireNonNull(page, "page");
        }

        /** The command for the page that follows {@code keys}, this command's result; empty if that was the last. */
        public Optional<WithPrefix> after(List<String> keys) {
            return page.after(keys).map(next -> next.withPrefix(prefix));
        }

        @Override
        public List<String> combine(List<List<String>> parts) {
            return page.combine(parts);
        }
    }
}
