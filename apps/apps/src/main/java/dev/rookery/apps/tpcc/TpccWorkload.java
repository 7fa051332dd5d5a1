package dev.rookery.apps.tpcc;

import static java.util.Objects.requireNonNull;

import dev.rookery.Command;
import dev.rookery.apps.tpcc.Tpcc.Delivery;
import dev.rookery.apps.tpcc.Tpcc.Invoice;
import dev.rookery.apps.tpcc.Tpcc.Line;
import dev.rookery.apps.tpcc.Tpcc.NewOrder;
import dev.rookery.apps.tpcc.Tpcc.OrderStatus;
import dev.rookery.apps.tpcc.Tpcc.Payment;
import dev.rookery.apps.tpcc.Tpcc.StockLevel;
import dev.rookery.apps.tpcc.Tpcc.Who;
import dev.rookery.internal.apps.RandomKeys;
import dev.rookery.internal.apps.Require;
import dev.rookery.testkit.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Terminals that send the five transactions with the specification's inputs, and never pause: 45% New-Order, 43%
 * Payment, and 4% each of Order-Status, Delivery and Stock-Level. Terminals are assigned to home warehouses
 * round-robin.
 */
public final class TpccWorkload implements Workload {
    private static final int MAX_SHOWN_DIFFERENCES = 5;

    private final Scale scale;
    private final int terminals;

    /** The specification has ten terminals for each warehouse. */
    public TpccWorkload(Scale scale, int terminals) {
        Require.that(terminals >= 1, "The workload needs a terminal.");
        this.scale = requireNonNull(scale, "scale");
        this.terminals = terminals;
    }

    /** These commands may also be sent all at once. */
    @Override
    public List<Command<?>> setUp() {
        return Population.commands(scale);
    }

    @Override
    public int users() {
        return terminals;
    }

    @Override
    public User user(int index, long seed) {
        return new Terminal(
                Objects.checkIndex(index, terminals),
                new TpccRandom(RandomKeys.random(seed, index).nextLong()));
    }

    /** Checks the specification's consistency conditions. All writers wait while the check reads the rows. */
    @Override
    public void check(Caller service) {
        List<Consistency.Difference> differences = service.call(new Consistency.Check(scale));
        if (!differences.isEmpty()) {
            throw new IllegalStateException(differences.stream()
                    .limit(MAX_SHOWN_DIFFERENCES)
                    .map(Object::toString)
                    .collect(Collectors.joining(
                            "; ", "The database is inconsistent: ", " (" + differences.size() + " in all).")));
        }
    }

    private final class Terminal implements User {
        private final int home;

        /** For Stock-Level alone; the other transactions draw their district. */
        private final int ownDistrict;

        private final TpccRandom random;
        private boolean askedForUnusedItem;

        Terminal(int index, TpccRandom random) {
            this.home = 1 + index % scale.warehouses();
            this.ownDistrict = 1 + index / scale.warehouses() % scale.districts();
            this.random = random;
        }

        @Override
        public Command<?> next() {
            int percent = random.between(1, 100);
            if (percent <= 45) {
                return newOrder();
            } else if (percent <= 88) {
                return payment();
            } else if (percent <= 92) {
                return new OrderStatus(customer(home, district()));
            } else if (percent <= 96) {
                return new Delivery(home, scale.districts(), random.between(1, 10));
            }
            return new StockLevel(home, ownDistrict, random.between(10, 20));
        }

        @Override
        public void receive(@Nullable Object result) {
            if (result instanceof Invoice invoice && invoice.rolledBack() != askedForUnusedItem) {
                throw new IllegalStateException("An order " + (askedForUnusedItem ? "with" : "without")
                        + " an unused item gave " + invoice + ".");
            }
        }

        private NewOrder newOrder() {
            askedForUnusedItem = random.percent(1);
            List<Line> lines = new ArrayList<>();
            for (int left = random.between(5, 15); left > 0; left--) {
                int item = askedForUnusedItem && left == 1 ? scale.items() + 1 : random.item(scale);
                lines.add(new Line(item, warehouse(1), random.between(1, 10)));
            }
            return new NewOrder(home, district(), random.customer(scale), lines);
        }

        private Payment payment() {
            int district = district();
            int warehouse = warehouse(15);
            Who customer = customer(warehouse, warehouse == home ? district : district());
            return new Payment(home, district, customer, random.between(1_00, 5000_00));
        }

        private Who customer(int warehouse, int district) {
            return random.percent(60)
                    ? Who.byLastName(warehouse, district, random.askedLastName(scale))
                    : Who.byId(warehouse, district, random.customer(scale));
        }

        private int district() {
            return random.between(1, scale.districts());
        }

        /** The home warehouse or, with the given probability, another warehouse if there is one. */
        private int warehouse(int remotePercent) {
            int count = scale.warehouses();
            return count > 1 && random.percent(remotePercent)
                    ? 1 + (home - 1 + random.between(1, count - 1)) % count
                    : home;
        }
    }
}
