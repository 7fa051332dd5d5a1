package dev.rookery.internal.release;

import dev.rookery.internal.dispatch.CommandTask;

/** Checks what this replica's own code made of another build's commands against the logged digests. */
public interface ResultVerifier {
    /** Whether nothing differs, and no such command awaits its digest. */
    boolean isConfirmed();

    /** Called before this replica's code runs a task of another build. */
    void ranByOtherBuild(CommandTask task);

    /** Says that no digest can confirm this replica's state. For any thread. */
    void cannotConfirm(String why);
}
