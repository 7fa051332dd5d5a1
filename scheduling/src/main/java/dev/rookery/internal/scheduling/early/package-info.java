/**
 * Early scheduling (Algorithms 4 and 5 of Burgos et al.), with its request classes and their mapping to workers. It
 * uses the parent package, and no other algorithm.
 */
@NullMarked
package dev.rookery.internal.scheduling.early;

import org.jspecify.annotations.NullMarked;
