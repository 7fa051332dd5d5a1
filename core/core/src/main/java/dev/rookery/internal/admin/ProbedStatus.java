package dev.rookery.internal.admin;

import dev.rookery.NodeStatus;
import dev.rookery.Rates;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a {@link StatusProbe} found. Its components are also the fields of a node in {@code rookery status --json}. */
public record ProbedStatus(
        String name,
        int partition,
        boolean up,
        boolean leader,
        boolean ready,
        long position,
        @Nullable String digest,
        @Nullable String problem,
        long epoch,
        long keys,
        Rates rates,
        List<Integer> partitions)
        implements NodeStatus {}
