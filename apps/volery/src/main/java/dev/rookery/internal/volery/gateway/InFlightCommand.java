package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.volery.tree.Reply;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A connection's command in flight, which carries the first calls of its queue. */
final class InFlightCommand {
    int calls;

    /** The shards on which the calls set watches. */
    long watched;

    /** The shards whose clocks the command advances. */
    long written;

    @Nullable
    List<Reply> replies;
}
