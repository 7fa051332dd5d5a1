/** Reads graphs from the files that people have. Start at {@link dev.rookery.internal.graph.file.GraphFile}. */
@NullMarked
package dev.rookery.internal.graph.file;

import org.jspecify.annotations.NullMarked;
