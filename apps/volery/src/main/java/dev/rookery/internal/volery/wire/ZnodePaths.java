package dev.rookery.internal.volery.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;

/** The rules for paths. */
public final class ZnodePaths {
    public static final String ROOT = "/";
    public static final int MAX_BYTES = 4096;

    private static final int COUNTER_DIGITS = 10;

    private ZnodePaths() {}

    public static boolean isValid(String path) {
        if (!path.startsWith(ROOT) || isTooLong(path)) {
            return false;
        }
        int start = 1;
        for (int i = 1; i <= path.length() && path.length() > 1; i++) {
            char c = i < path.length() ? path.charAt(i) : '/';
            if (c == '/') {
                // Empty, "." or "..".
                if (i - start <= 2 && path.regionMatches(start, "..", 0, i - start)) {
                    return false;
                }
                start = i + 1;
            } else if (Character.isISOControl(c) || (c >= 0xd800 && c <= 0xf8ff) || c >= 0xfff0) {
                return false;
            }
        }
        return true;
    }

    /** The parent's path. The parent of the root is the root. */
    public static String parent(String path) {
        int slash = path.lastIndexOf('/');
        return slash <= 0 ? ROOT : path.substring(0, slash);
    }

    /** The path and its ancestors. */
    public static List<String> lineage(String path) {
        List<String> lineage = new ArrayList<>(List.of(path));
        for (String next = path; !next.equals(ROOT); ) {
            next = parent(next);
            lineage.add(next);
        }
        return lineage;
    }

    public static String name(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** The path of a sequential node. */
    public static String numbered(String prefix, int counter) {
        String digits = Integer.toUnsignedString(counter);
        return prefix + "0".repeat(COUNTER_DIGITS - digits.length()) + digits;
    }

    /** The path without its trailing sequential counter, if it has one. */
    public static String stem(String path) {
        int start = path.length() - COUNTER_DIGITS;
        for (int i = path.length() - 1; i >= start; i--) {
            if (i < 0 || path.charAt(i) < '0' || path.charAt(i) > '9') {
                return path;
            }
        }
        return path.substring(0, start);
    }

    private static boolean isTooLong(String path) {
        return path.length() > MAX_BYTES / 3 && path.getBytes(UTF_8).length > MAX_BYTES;
    }
}
