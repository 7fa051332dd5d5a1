package dev.rookery.internal.upgrade;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.execution.CommandInterceptor;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.util.MessageText;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs each command of one partition twice: under today's rules, and then under the first release's, on {@link
 * RetainedObjects}. Only the first run reaches the store and other partitions. Up to the first difference both runs
 * start from the same values, and after it nothing is compared.
 */
public final class ReplayComparison implements CommandInterceptor {
    private final RetainedObjects objects;
    private final boolean migrates;
    private @Nullable String difference;

    /**
     * @param store gives the partition's store, which a snapshot replaces
     * @param migrates whether the service migrates objects into tables
     */
    public ReplayComparison(Supplier<ObjectStore> store, boolean migrates) {
        this.objects = new RetainedObjects(store, this::differs);
        this.migrates = migrates;
    }

    /**
     * Counts a command that writes as a difference if the service migrates objects. The first release had no tables, so
     * the handler that ran the command is gone, and the logged footprint may name objects that are now rows. Both runs
     * would then fail alike.
     */
    public void checkMigrations(Invocation invocation) {
        Envelope command = invocation.envelope();
        if (migrates && !command.runsNoHandler() && !command.footprint().isReadOnly()) {
            differs("The command " + invocation.describe() + " ran before the service moved its objects into tables.");
        }
    }

    /** The first difference, as a sentence, or null. */
    public @Nullable String difference() {
        return difference;
    }

    /** Call at the end of the log. A change through a value that two objects share may show nowhere else. */
    public void compareObjects() {
        if (difference == null) {
            objects.compareWithStore();
        }
    }

    @Override
    public void restored(String key, String name, ByteSlice original, ByteSlice restored) {
        if (difference == null) {
            objects.replace(key, name, original, restored);
        }
    }

    @Override
    public Outcome run(
            Invocation invocation,
            Supplier<TransactionView> views,
            Function<Supplier<TransactionView>, Outcome> command) {
        checkMigrations(invocation);
        if (difference != null) {
            return command.apply(views);
        }
        List<RecordingView> recordings = new ArrayList<>();
        Outcome now = command.apply(() -> {
            RecordingView view = new RecordingView(views.get());
            recordings.add(view);
            return view;
        });
        List<String> findings = new ArrayList<>();
        Iterator<RecordingView> steps = recordings.iterator();
        try {
            Outcome then = command.apply(() -> new FirstReleaseView(objects, steps.next(), findings::add));
            if (!then.comparable().equals(now.comparable())) {
                findings.add(0, contrast(then, now));
            }
        } catch (Error e) {
            // Only this run has thrown it, so it must not count as the command's error.
            findings.add("cannot be run as it was then (" + MessageText.line(e.toString()) + ")");
        }
        if (!findings.isEmpty()) {
            differs("The command " + invocation.describe() + " " + findings.get(0) + ".");
        }
        return now;
    }

    private void differs(String how) {
        difference = difference == null ? how : difference;
    }

    private static String contrast(Outcome then, Outcome now) {
        if (then.kind() == Outcome.Kind.DONE && now.kind() == Outcome.Kind.FAILED) {
            return "succeeded then, and would now fail (" + MessageText.line(now.reason()) + ")";
        } else if (then.kind() == Outcome.Kind.FAILED && now.kind() == Outcome.Kind.DONE) {
            return "failed then (" + MessageText.line(then.reason()) + "), and would now succeed";
        }
        return "would now have another result";
    }
}
