/**
 * What every benchmark suite shares: the {@link dev.rookery.benchmarks.Suite} interface and the way of measuring. Each
 * suite lives in a package below this one, as does the {@code bench} command. Nothing in this module is API.
 */
@NullMarked
package dev.rookery.benchmarks;

import org.jspecify.annotations.NullMarked;
