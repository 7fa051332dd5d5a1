package dev.rookery.internal.graph;

import java.util.Arrays;

/** Maps the vertices of one level onto those of the next coarser one. */
final class Clusters {
    private final int[] clusterOf;
    private final int count;

    /** Takes ownership of an array in which the members of a cluster have the same label, which is a vertex number. */
    Clusters(int[] labels) {
        // Numbering by first member keeps whatever locality the vertices have.
        int[] numbers = new int[labels.length];
        int next = 0;
        for (int v = 0; v < labels.length; v++) {
            if (numbers[labels[v]] == 0) {
                numbers[labels[v]] = ++next;
            }
            labels[v] = numbers[labels[v]] - 1;
        }
        clusterOf = labels;
        count = next;
    }

    int count() {
        return count;
    }

    int of(int vertex) {
        return clusterOf[vertex];
    }

    /** Maps a value for each vertex to a value for each cluster. The members of a cluster must have equal values. */
    int[] coarsen(int[] fine) {
        int[] coarse = new int[count];
        for (int v = 0; v < fine.length; v++) {
            coarse[clusterOf[v]] = fine[v];
        }
        return coarse;
    }

    int[] project(int[] coarse) {
        int[] fine = new int[clusterOf.length];
        for (int v = 0; v < fine.length; v++) {
            fine[v] = coarse[clusterOf[v]];
        }
        return fine;
    }

    Graph contract(Graph fine, StepBudget budget) {
        int[] firstMember = new int[count];
        Arrays.fill(firstMember, -1);
        int[] nextMember = new int[clusterOf.length];
        long[] weights = new long[count];
        for (int v = clusterOf.length - 1; v >= 0; v--) {
            nextMember[v] = firstMember[clusterOf[v]];
            firstMember[clusterOf[v]] = v;
            weights[clusterOf[v]] += fine.weights[v];
        }
        int most = (int) Math.min(2L * fine.edges(), (long) count * count);
        int[] offsets = new int[count + 1];
        // Estimate the size from the mean degree, which a mesh roughly keeps. A graph that exceeds the estimate loses
        // hardly any edges by contraction, so the arrays then grow straight to the maximum.
        int[] targets = new int[(int) Math.min(most, 4L * fine.edges() * count / clusterOf.length)];
        int[] arcWeights = new int[targets.length];
        EdgeWeightAccumulator tally = new EdgeWeightAccumulator(count);
        int arcs = 0;
        for (int c = 0; c < count; c++) {
            for (int v = firstMember[c]; v >= 0; v = nextMember[v]) {
                tally.addNeighbors(fine, v, clusterOf);
                budget.spend(1 + fine.degree(v));
            }
            if (arcs + tally.size() > targets.length && targets.length < most) {
                targets = Arrays.copyOf(targets, most);
                arcWeights = Arrays.copyOf(arcWeights, most);
            }
            for (int i = 0; i < tally.size(); i++) {
                if (tally.label(i) != c) {
                    targets[arcs] = tally.label(i);
                    arcWeights[arcs++] = tally.weightOf(tally.label(i));
                }
            }
            tally.clear();
            offsets[c + 1] = arcs;
        }
        return arcs >= targets.length / 3
                ? new Graph(offsets, targets, arcWeights, weights)
                : new Graph(offsets, Arrays.copyOf(targets, arcs), Arrays.copyOf(arcWeights, arcs), weights);
    }
}
