package dev.rookery.internal.codec;

import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the encoding of one of a user's classes holds.
 *
 * @param style for {@link Kind#SEALED}, how the bytes name the case; otherwise empty
 * @param members by their names in the encoding
 */
public record TypeDefinition(Kind kind, String style, SortedMap<String, Member> members) {
    /** What the members of a definition are. */
    public enum Kind {
        /** Fields of a stored object, which keeps those that it does not know. */
        OBJECT,
        /** Fields. */
        CLASS,
        /** Constants. */
        ENUM,
        /** Cases. */
        SEALED,
        /** The versions of a class, by number. */
        VERSIONS,
        /** One member, whose encoding is the class's. */
        VALUE,
        /** The fields of a class with its own codec. They are only a hint that its bytes may have changed. */
        CODEC
    }

    /** What the code does with a member. */
    public enum Role {
        CURRENT,
        /** It is read as the member that is its target. */
        FORMER,
        /** A migration makes the member that is its target of it. */
        MIGRATED,
        /** It is skipped. */
        DROPPED,
        /** Another release has stored it. An object writes it back unread, and in another class it is unset. */
        KEPT
    }

    /** A field, constant, case or version. The target of a former or a kept one names its successor, if it has one. */
    public record Member(Role role, @Nullable WireType type, String target) {
        /** Whether another member has taken its place. */
        public boolean isReplaced() {
            return role == Role.FORMER || role == Role.MIGRATED;
        }

        static Member current(@Nullable WireType type) {
            return new Member(Role.CURRENT, type, "");
        }
    }

    public TypeDefinition {
        members = Collections.unmodifiableSortedMap(new TreeMap<>(members));
    }

    static TypeDefinition of(Kind kind, Map<String, Member> members) {
        return new TypeDefinition(kind, "", new TreeMap<>(members));
    }

    public boolean hasFields() {
        return kind == Kind.OBJECT || kind == Kind.CLASS;
    }

    public boolean has(String name, Role role) {
        Member member = members.get(name);
        return member != null && member.role() == role;
    }

    /** The current member that takes what the bytes hold under this name, or null. */
    public @Nullable String targetOf(String name) {
        Member member = members.get(name);
        if (member == null || member.role() == Role.DROPPED || member.role() == Role.KEPT) {
            return null;
        }
        return member.isReplaced() ? member.target() : name;
    }

    /** Whether this has or has dropped all current members of the other. If not, a new member may be a renamed one. */
    public boolean extendsAll(TypeDefinition other) {
        return other.members.keySet().stream()
                .allMatch(name -> !other.has(name, Role.CURRENT) || has(name, Role.CURRENT) || has(name, Role.DROPPED));
    }

    TypeDefinition mapTypes(UnaryOperator<WireType> mapping) {
        SortedMap<String, Member> mapped = new TreeMap<>();
        members.forEach((name, member) -> {
            WireType type = member.type();
            mapped.put(name, type == null ? member : new Member(member.role(), mapping.apply(type), member.target()));
        });
        return new TypeDefinition(kind, style, mapped);
    }
}
