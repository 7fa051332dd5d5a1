package dev.rookery.internal.consensus;

import java.util.List;
import java.util.Optional;

/**
 * A group's members, as one replica knows them.
 *
 * @param version is higher in a later configuration
 */
public record GroupConfiguration(long version, List<Member> members) {
    public static final GroupConfiguration EMPTY = new GroupConfiguration(0, List.of());

    public GroupConfiguration {
        members = List.copyOf(members);
    }

    public Optional<Member> find(int replica) {
        return members.stream().filter(member -> member.replica() == replica).findFirst();
    }

    public boolean has(long incarnation) {
        return members.stream().anyMatch(member -> member.incarnation() == incarnation);
    }
}
