package dev.rookery.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.rookery.Codec;
import dev.rookery.Command;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import dev.rookery.ReadOnly;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.ReferenceResolver;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.TypeRegistry;
import java.io.DataInput;
import java.io.DataOutput;
import java.lang.annotation.Target;
import java.util.List;
import java.util.SortedSet;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The classes declared here are not woven, unlike those of the main code. */
class LinkedClassesTest {
    record Fetch() implements Command<List<Journal>> {}

    record Send(Journal journal) implements Command<Void> {}

    record Changed(Journal journal) {}

    static final class Marked extends PRObject {
        @ReadOnly
        void look() {}
    }

    static final class Tree extends PRObject {
        List<Tree> children;
    }

    static final class Twin extends PRObject implements Cloneable {
        Twin other;
    }

    static final class Sorted extends PRObject {
        SortedSet<Journal> journals;
    }

    @Encoded(Inlining.class)
    static final class Coded extends PRObject {
        List<Journal> journals;
    }

    static final class Inlining implements Codec<Coded> {
        @Override
        public void write(Coded value, DataOutput out) {}

        @Override
        public Coded read(DataInput in) {
            return new Coded();
        }
    }

    static final class UnwovenContent extends Box.Content {
        @Override
        String show() {
            return "";
        }
    }

    @Test
    void aLinkedClassCannotBeCloneable() {
        assertRefused(service -> service.stores(Twin.class), "Cloneable", "constructor");
    }

    @Test
    void aLinkedObjectCannotBeInACommandAResultOrAnEvent() {
        String fix = "send a Ref";
        assertRefused(service -> service.handles(Fetch.class, command -> null), "The result of Fetch", fix);
        assertRefused(service -> service.handles(Send.class, command -> null), "Send.journal", fix);
        assertRefused(service -> service.emits(Changed.class), "Changed.journal", fix);
    }

    @Test
    void aPlainReferenceNeedsWeaving() {
        assertRefused(service -> service.stores(Tree.class), "Tree must be woven", "Tree.children", "-javaagent");
    }

    @Test
    void aMarkedMethodNeedsWeaving() {
        assertRefused(service -> service.stores(Marked.class), "Marked must be woven", "@ReadOnly");
    }

    @Test
    void aSubclassOfAWovenClassNeedsItsOwnWeaving() {
        assertRefused(service -> service.stores(UnwovenContent.class), "UnwovenContent must be woven");
    }

    @Test
    void theServiceNeedsWeavingToo() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> start(new StateMachine() {}, service -> {}))
                .withMessageContainingAll("LinkedClassesTest$1 must be woven", "Journal");
    }

    @Test
    void aReferenceNeedsAStoredClassToLeadTo() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> start(new Ring(), service -> service.stores(Box.class)))
                .withMessageContainingAll("Box.content", "stores(...)");
    }

    @Test
    void referencesCannotBeSortedOrWrittenByACodec() {
        assertRefused(service -> service.stores(Sorted.class), "Sorted.journals", "use a List");
        assertRefused(service -> service.stores(Coded.class), "Coded.journals", "hold a Ref");
    }

    @Test
    void aDiffOfALinkedObjectKeepsItsReferences() {
        CommandExecutor executor = start(new Ring(), declarations -> {});
        ByteSlice older = journal("first", "a");
        ByteSlice newer = journal("first second", "a");
        ByteSlice moved = journal("first second", "b");

        ByteSlice diff = executor.objects().diff(older, newer);

        assertThat(diff.length()).isEqualTo(" second".length());
        assertThat(executor.objects().patch(older, diff)).isEqualTo(newer);
        assertThat(executor.objects().diff(older, moved)).isNull();
    }

    private static ByteSlice journal(String text, String previousKey) {
        Journal journal = new Journal();
        journal.text = text;
        journal.previous = new Journal();
        return TypeCodec.stored(Journal.class).encodeNamed(journal, new ReferenceResolver() {
            @Override
            public Target targetOf(PRObject object) {
                return new Target(previousKey, "", "Journal");
            }

            @Override
            public PRObject objectAt(Target target) {
                throw new AssertionError("Encoding follows no reference.");
            }
        });
    }

    private static void assertRefused(Consumer<TypeRegistry> more, String... words) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> start(new Ring(), more))
                .withMessageContainingAll(words);
    }

    private static CommandExecutor start(StateMachine machine, Consumer<TypeRegistry> more) {
        CommandExecutor.declarations(machine).stores(Journal.class);
        more.accept(CommandExecutor.declarations(machine));
        return new CommandExecutor(machine, new SizeLimits(1 << 20));
    }
}
