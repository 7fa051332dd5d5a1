package dev.rookery.apps.tpcc;

import dev.rookery.PartitioningOracle;

/** Where warehouses and districts live at first. Items are on every partition in both. */
public enum Layout implements PartitioningOracle {
    /** Warehouse {@code w} and its districts share slot {@code w}, and so are on partition {@code w % partitions}. */
    BY_WAREHOUSE,
    /** Each warehouse and each district goes by its own hash. */
    SCATTERED;

    @Override
    public int slot(String key) {
        return this == SCATTERED || isEverywhere(key)
                ? PartitioningOracle.byHash().slot(key)
                : Tables.warehouseOf(key);
    }

    @Override
    public boolean isEverywhere(String key) {
        return key.equals(Tables.ITEMS);
    }
}
