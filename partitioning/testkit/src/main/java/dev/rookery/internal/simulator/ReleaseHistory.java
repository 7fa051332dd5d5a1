package dev.rookery.internal.simulator;

import static java.util.Objects.requireNonNull;

import dev.rookery.Node;
import dev.rookery.internal.release.ActiveBuild;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The versions that each partition's log has activated, as its replicas have read them. */
final class ReleaseHistory {
    private final ReleasePlan plan;
    /** For each partition, its versions by release number. */
    private final Map<Integer, SortedMap<Long, ServiceVersion>> activations = new HashMap<>();

    private ServiceVersion highest;
    private int switches;
    private int changes;
    private boolean isUndisturbed = true;

    ReleaseHistory(ReleasePlan plan) {
        this.plan = plan;
        this.highest = plan.first();
    }

    /** Notes what a replica has read, and checks that a release number has one build. */
    void observe(Node node, ActiveBuild active) {
        if (node.partition() == Node.ORACLE || active.id() == ActiveBuild.NONE) {
            return;
        }
        ServiceVersion version = plan.withBuild(active.id());
        if (version.level == ServiceVersion.WRONG) {
            throw new Violation(node.name() + " has activated " + version + ", which does not fit the data.");
        }
        SortedMap<Long, ServiceVersion> known = activations.computeIfAbsent(node.partition(), any -> new TreeMap<>());
        ServiceVersion before = activeAt(node.partition());
        ServiceVersion other = known.putIfAbsent(active.release(), version);
        if (other == null) {
            changes++;
            switches += before.equals(activeAt(node.partition())) ? 0 : 1;
            highest = version.level >= highest.level ? version : highest;
        } else if (!other.equals(version)) {
            throw new Violation(node.name() + " has " + version + " as release " + active.release()
                    + ", and a peer has " + other + ".");
        }
    }

    boolean hasActiveBuild(int partition) {
        return partition == Node.ORACLE || activations.containsKey(partition);
    }

    ServiceVersion activeAt(int partition) {
        SortedMap<Long, ServiceVersion> known = activations.get(partition);
        return known == null || known.isEmpty() ? plan.first() : requireNonNull(known.get(known.lastKey()));
    }

    /** The versions that have been active at the partition, the latest first. */
    List<ServiceVersion> everActiveAt(int partition) {
        List<ServiceVersion> versions = new ArrayList<>(
                activations.getOrDefault(partition, new TreeMap<>()).values());
        Collections.reverse(versions);
        return versions.isEmpty()
                ? List.of(plan.first())
                : versions.stream().distinct().toList();
    }

    /** The latest of the activated versions with the highest level. It can read all that the cluster stores. */
    ServiceVersion highest() {
        return highest;
    }

    boolean mayRefuse(ServiceVersion version) {
        return version.level < highest.level;
    }

    /** How often a partition has gone from one version to another. */
    int switches() {
        return switches;
    }

    /** Grows with each activation. */
    int changes() {
        return changes;
    }

    /** Says that a fault or a careless restart has happened. */
    void disturb() {
        isUndisturbed = false;
    }

    /** While this holds, no call may be left without an answer, and no node may need an earlier version again. */
    boolean isUndisturbed() {
        return isUndisturbed;
    }
}
