package dev.rookery.internal.graph;

import java.math.BigDecimal;
import java.math.RoundingMode;

/**
 * The requirements for a partition.
 *
 * @param parts the number of parts, which may exceed the number of vertices
 * @param imbalance how far a part's weight may exceed the mean: 0.03 allows 3%
 * @param seed the random seed, which determines the result
 */
public record Goal(int parts, double imbalance, long seed) {
    public static final int MAX_PARTS = 1 << 20;
    public static final double DEFAULT_IMBALANCE = 0.03;

    public Goal {
        if (parts < 1 || parts > MAX_PARTS) {
            throw new IllegalArgumentException(
                    "The number of parts must be 1 to " + MAX_PARTS + ", not " + parts + ".");
        }
        if (!Double.isFinite(imbalance) || imbalance < 0) {
            throw new IllegalArgumentException("The imbalance must be a number from 0 up, not " + imbalance + ".");
        }
    }

    /** The most that a part may weigh, and never less than the mean. A heavier vertex gets a part to itself. */
    public long maxPartWeight(Graph graph) {
        BigDecimal total = BigDecimal.valueOf(graph.totalWeight());
        BigDecimal count = BigDecimal.valueOf(parts);
        return total.add(total.multiply(BigDecimal.valueOf(imbalance)))
                .divide(count, 0, RoundingMode.FLOOR)
                .max(total.divide(count, 0, RoundingMode.CEILING))
                .min(total)
                .longValueExact();
    }
}
