package dev.rookery;

import java.util.List;

/**
 * The leading components of a row's name. As a bound of a {@link Range}, it stands for all names that start with them.
 * A nested record is given whole, or by its own components. Each component matches exactly, so {@code Prefix.of("a")}
 * does not stand for {@code "ab"}.
 */
public record Prefix(List<Object> components) {
    public Prefix {
        components = List.copyOf(components);
    }

    public static Prefix of(Object... components) {
        return new Prefix(List.of(components));
    }
}
