package dev.rookery.example;

import dev.rookery.LocalMethodCall;
import dev.rookery.PRObject;
import dev.rookery.ReadOnly;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Holds references in every way that a field can. */
final class Box extends PRObject {
    record Label(String text, Box box) {}

    /** Its hash depends on the object that it refers to. */
    record Peek(Box box) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Peek peek && peek.box.number == box.number;
        }

        @Override
        public int hashCode() {
            return box.number;
        }
    }

    /** A target whose class its references do not declare. */
    abstract static class Content extends PRObject {
        @ReadOnly
        abstract String show();
    }

    static final class Note extends Content {
        String title = "";
        String text = "";

        @Override
        @ReadOnly
        String show() {
            return title + ":" + text;
        }

        @LocalMethodCall
        void replace(String newTitle, String newText) {
            title = newTitle;
            text = newText;
        }

        @LocalMethodCall
        void retitle(String newTitle) {
            title = newTitle;
        }

        @LocalMethodCall
        void shout() {
            title = "!";
            text += title;
        }
    }

    int number;

    @Nullable
    Box other;

    @Nullable
    Content content;

    Optional<Box> maybe = Optional.empty();
    Box[] array = {};
    final List<Label> labels = new ArrayList<>();
    final SortedMap<String, List<Box>> groups = new TreeMap<>();
    final LinkedHashSet<Box> set = new LinkedHashSet<>();
    final LinkedHashSet<Peek> peeks = new LinkedHashSet<>();

    int unmarked() {
        return number;
    }

    @ReadOnly
    List<Label> labels() {
        return labels;
    }

    @ReadOnly
    int cheat() {
        return ++number;
    }

    @Override
    public String toString() {
        return "box " + number;
    }
}
