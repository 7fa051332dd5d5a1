package dev.rookery.internal.crossing;

import dev.rookery.internal.placement.Change;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.replica.Job;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.state.Invocation;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.internal.wire.Layout;
import dev.rookery.internal.wire.Outcome;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets in the steps of dynamic placement. The first member coordinates them all, one at a time, and checks each against the epoch that
 * it follows. So a step that is multicast is sound, and its destinations need not agree on that.
 */
final class Epochs {
    private final Site site;
    private final Multicast multicast;
    private final Exchanges exchanges;
    private final Channels channels;

    Epochs(Site site, Multicast multicast, Exchanges exchanges, Channels channels) {
        this.site = site;
        this.multicast = multicast;
        this.exchanges = exchanges;
        this.channels = channels;
    }

    static boolean isStep(Envelope command) {
        return command.type().equals(Service.CHANGE);
    }

    /** Why this partition does not coordinate that step now, or null. It may fail as the service's oracle or the decoding does. */
    @Nullable
    Outcome refusal(Envelope step) {
        Placement placement = site.placement();
        if (placement.layout().first() != site.self().partition()
                || Change.epochOf(step) != placement.epoch() + 1
                || multicast.unplaced().map(Shared::envelope).anyMatch(Epochs::isStep)) {
            return Outcome.refused("The step is not the next, or this partition is not the first.");
        }
        String unsound = Change.of(step).refusal(placement);
        return unsound == null ? null : Outcome.refused(unsound);
    }

    BitSet destinations(Envelope step) {
        BitSet destinations = site.placement().layout().members();
        joining(step).ifPresent(join -> destinations.set(join.partition()));
        return destinations;
    }

    /** Sends the placement to a partition that joins, ahead of its step. */
    void brief(Envelope command) {
        introduce(command);
        joining(command)
                .ifPresent(join -> site.placement()
                        .pages()
                        .forEach(page -> channels.with(join.partition()).send(new Message.Briefing(page))));
    }

    /** A partition that joins needs votes before it is a member. */
    void introduce(Envelope command) {
        joining(command).ifPresent(join -> site.book().introduce(join.nodes()));
    }

    Job survey(Invocation invocation, Slot slot) {
        Layout layout = site.placement().layout();
        boolean retired = layout.isRetired(site.self().partition());
        List<Shared> open =
                Stream.concat(multicast.unplaced(), exchanges.unsettled()).toList();
        boolean bound = open.stream()
                        .anyMatch(command -> command.destinations().stream().anyMatch(layout::isRetired))
                || channels.all().stream()
                        .anyMatch(channel -> channel.size() > 0 && (retired || layout.isRetired(channel.partition)));
        return new SurveyJob(
                site, invocation, slot, open.stream().map(Shared::envelope).anyMatch(Epochs::isStep), bound);
    }

    private static Optional<Change.Join> joining(Envelope command) {
        return isStep(command) && Change.of(command) instanceof Change.Join join ? Optional.of(join) : Optional.empty();
    }
}
