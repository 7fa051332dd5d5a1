package dev.rookery;

/**
 * A plan of the location oracle is in force.
 *
 * @param epoch how many steps the cluster's placement has taken in all
 * @param movedKeys how many keys this plan moved; 0 if the oracle found nothing worth moving
 */
public record Repartitioned(long epoch, int movedKeys) {}
