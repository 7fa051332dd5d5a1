package dev.rookery.internal.config;

import dev.rookery.Node;
import dev.rookery.internal.util.MessageText;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The numbers in a name such as {@code p0r1}, or {@code o1} in the location oracle. */
public record NodeName(int partition, int replica) {
    private static final Pattern FORM = Pattern.compile("(?:o|p(0|[1-9][0-9]{0,5})r)(0|[1-9][0-9]{0,5})");

    /** Parses a node's name. If it is invalid, an {@link IllegalArgumentException} shows the right form. */
    public static NodeName parse(String name) {
        Matcher numbers = FORM.matcher(name);
        if (!numbers.matches()) {
            throw new IllegalArgumentException(MessageText.quote(name)
                    + " is not a node's name; give its partition and replica, as in p0r1, or o1 for the oracle.");
        }
        return new NodeName(
                numbers.group(1) == null ? Node.ORACLE : Integer.parseInt(numbers.group(1)),
                Integer.parseInt(numbers.group(2)));
    }

    /** Such as "partition 2", for a message. */
    public static String ofGroup(int partition) {
        return partition == Node.ORACLE ? "the location oracle" : "partition " + partition;
    }

    @Override
    public String toString() {
        return (partition == Node.ORACLE ? "o" : "p" + partition + "r") + replica;
    }
}
