package dev.rookery;

/**
 * The result of {@link Admin#repartition}: a plan of the location oracle has been applied.
 *
 * @param epoch the total number of placement changes in the cluster
 * @param movedKeys how many keys this plan moved; 0 if the oracle found nothing worth moving
 */
public record Repartitioned(long epoch, int movedKeys) {}
