package dev.rookery.internal.config;

import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.SchedulerKind;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** The names of enum constants and other choices in settings and options. */
public final class EnumNames {
    private EnumNames() {}

    /** Such as {@code delayed-reply}. */
    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static SchedulerKind scheduler(String name) {
        return constant("scheduler", name, SchedulerKind.class);
    }

    public static <E extends Enum<E>> E constant(String what, String name, Class<E> type) {
        E[] constants = type.getEnumConstants();
        List<String> names = Arrays.stream(constants).map(EnumNames::of).toList();
        return constants[names.indexOf(choose(what, name, names))];
    }

    /** The choice of that name, in any letter case; an {@link IllegalArgumentException} lists the choices otherwise. */
    public static String choose(String what, String name, List<String> choices) {
        return choices.stream()
                .filter(name::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("This release has no " + what + " "
                        + MessageText.quote(name) + "; use " + either(choices) + "."));
    }

    /** Such as "a, b or c". */
    public static String either(List<String> choices) {
        int last = choices.size() - 1;
        return last < 1
                ? String.join("", choices)
                : String.join(", ", choices.subList(0, last)) + " or " + choices.get(last);
    }

    /** The choice that is most like the name. */
    static String nearest(String name, List<String> choices) {
        String lowerCase = MessageText.truncate(name, 100).toLowerCase(Locale.ROOT);
        return Collections.max(choices, Comparator.comparingDouble(choice -> similarity(lowerCase, choice)));
    }

    /** The longest common subsequence, relative to both lengths, so that a part of a long name still matches it. */
    private static double similarity(String from, String to) {
        int[] common = new int[to.length() + 1];
        for (int i = 0; i < from.length(); i++) {
            int[] before = common.clone();
            for (int j = 0; j < to.length(); j++) {
                common[j + 1] = from.charAt(i) == to.charAt(j) ? before[j] + 1 : Math.max(before[j + 1], common[j]);
            }
        }
        return (double) common[to.length()] / (from.length() + to.length());
    }
}
