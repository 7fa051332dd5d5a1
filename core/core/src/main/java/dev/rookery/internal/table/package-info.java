/**
 * The stored form of the names of tables' rows: strings that sort as the typed names do. It knows nothing of stores or
 * transactions.
 */
@NullMarked
package dev.rookery.internal.table;

import org.jspecify.annotations.NullMarked;
