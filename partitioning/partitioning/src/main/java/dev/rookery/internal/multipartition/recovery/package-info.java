/** Finishes the multi-partition commands that the logs of a recovered cluster leave open. */
@NullMarked
package dev.rookery.internal.multipartition.recovery;

import org.jspecify.annotations.NullMarked;
