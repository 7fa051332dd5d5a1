package dev.rookery.internal.execution;

import dev.rookery.Command;
import java.util.function.Predicate;

/** Asks a command for its options. A method that throws counts as false, since it throws at every replica. */
final class CommandOptions {
    private CommandOptions() {}

    static boolean runsWhenFull(Command<?> command) {
        return isSet(command, Command::runsWhenFull);
    }

    /** Returns the view, which from now on gives no guess if the command wants none. */
    static TransactionView limitGuesses(TransactionView view, Command<?> command) {
        LookaheadControl lookahead = view.lookahead();
        if (lookahead != null && !isSet(command, Command::runsOnGuesses)) {
            lookahead.forbidGuesses();
        }
        return view;
    }

    private static boolean isSet(Command<?> command, Predicate<Command<?>> option) {
        try {
            return option.test(command);
        } catch (RuntimeException sameAtEveryReplica) {
            return false;
        }
    }
}
