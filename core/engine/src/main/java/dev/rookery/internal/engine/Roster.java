package dev.rookery.internal.engine;

import java.util.List;
import java.util.Optional;

/**
 * A group's members, as one replica knows them.
 *
 * @param version a later roster has a higher one
 */
public record Roster(long version, List<Member> members) {
    public static final Roster EMPTY = new Roster(0, List.of());

    public Roster {
        members = List.copyOf(members);
    }

    public Optional<Member> find(int replica) {
        return members.stream().filter(member -> member.replica() == replica).findFirst();
    }

    public boolean has(long incarnation) {
        return members.stream().anyMatch(member -> member.incarnation() == incarnation);
    }
}
