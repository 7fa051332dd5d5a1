package dev.rookery.apps.tpcc;

import dev.rookery.Rows;
import dev.rookery.Table;
import dev.rookery.scheduling.Footprint;
import java.time.Instant;

/** What the service lends to its handlers in other classes. */
interface Database {
    <N, R> Rows<N, R> rows(Table<N, R> table, String key);

    void need(Footprint more);

    Instant now();
}
