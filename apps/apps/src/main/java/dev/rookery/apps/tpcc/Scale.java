package dev.rookery.apps.tpcc;

import dev.rookery.internal.apps.Require;

/**
 * The size of a database. Warehouses, districts, customers and items are each numbered from 1.
 *
 * @param districts in each warehouse
 * @param customers in each district, which starts with an order from each
 * @param items in all; each warehouse stocks every one
 */
public record Scale(int warehouses, int districts, int customers, int items) {
    static final int MAX_DISTRICTS = 10;

    public Scale {
        Require.that(warehouses >= 1 && warehouses <= 1000, "A database has 1 to 1000 warehouses.");
        Require.that(districts >= 1 && districts <= MAX_DISTRICTS, "A warehouse has 1 to 10 districts.");
        Require.that(customers >= 1 && customers <= 3000, "A district has 1 to 3000 customers.");
        Require.that(items >= 1 && items <= 100_000, "A database has 1 to 100000 items.");
    }

    /** The specification's sizes. */
    public static Scale standard(int warehouses) {
        return new Scale(warehouses, MAX_DISTRICTS, 3000, 100_000);
    }

    /** A scale that loads quickly, for tests and simulations. */
    public static Scale small(int warehouses) {
        return new Scale(warehouses, 3, 10, 100);
    }

    /** How many last names are in use: 1,000 at the standard scale. */
    int lastNames() {
        return Math.max(1, customers / 3);
    }

    /** How many of a district's first orders start as delivered: 2,100 at the standard scale. */
    int deliveredOrders() {
        return customers * 7 / 10;
    }
}
