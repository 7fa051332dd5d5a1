/**
 * Reads graphs from METIS, Matrix Market and edge-list files. Start at
 * {@link dev.rookery.internal.graph.file.GraphFile}. Of Rookery it uses only {@link dev.rookery.internal.graph}.
 */
@NullMarked
package dev.rookery.internal.graph.file;

import org.jspecify.annotations.NullMarked;
