package dev.rookery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import javax.tools.ToolProvider;

/** The releases of a bank, each an edit of the source of the one before. No release raises a version or sets a flag. */
enum BankRelease {
    FIRST(0),

    CHANGED_HANDLER(1, "long fee = 0;", "long fee = transfer.cents() > 0 ? 1 : 0;"),

    NEW_FIELD(1, "long cents; }", "long cents; long transfers; }", "return new Receipt(fee, false);", """
            write(Account.class, transfer.from()).transfers++;
            write(Account.class, transfer.to()).transfers++;
            return new Receipt(fee, true);"""),

    NEW_COMMAND(1, "public Bank() {", """
            record CountTransfers(String key) implements Command<Long> {
                public Footprint footprint() { return Footprint.reads(key); }
            }
            public Bank() {
                on(CountTransfers.class, count -> readExisting(Account.class, count.key()).transfers);"""),

    REFACTORING(
            1,
            "long fee = transfer.cents() > 0 ? 1 : 0;",
            "long fee = Tariff.STANDARD.feeFor(transfer);",
            "public Bank() {",
            """
            enum Tariff {
                STANDARD;
                long feeFor(Transfer transfer) { return Long.signum(transfer.cents()); }
            }
            public Bank() {"""),

    HIGHER_FEE_AND_A_COMMAND(5, "return Long.signum(", "return 5 * Long.signum(", "public Bank() {", """
            record Close(String key) implements Command<Void> {
                public Footprint footprint() { return Footprint.writes(key); }
            }
            public Bank() {
                onVoid(Close.class, close -> delete(close.key()));""");

    static final String CLASS_NAME = "bank.Bank";

    /** The payee gets the fee too, so a transfer that two releases ran in part would change the total. */
    private static final String FIRST_SOURCE = """
            package bank;

            import dev.rookery.*;
            import dev.rookery.scheduling.Footprint;
            import java.util.List;

            public final class Bank extends StateMachine {
                static final class Account extends PRObject { long cents; }

                record Receipt(long fee, boolean counted) {}

                record Transfer(String from, String to, long cents) implements Command<Receipt> {
                    public Footprint footprint() { return Footprint.writes(from, to); }
                }
                record PayLater(String from, String to, String timer) implements Command<Void> {
                    public Footprint footprint() { return Footprint.writes(from); }
                }
                record Pay(String from, String to) implements Command<Void> {
                    public Footprint footprint() { return Footprint.writes(from, to); }
                }
                record Total(List<String> keys) implements Command<Long> {
                    public Footprint footprint() { return Footprint.reads(keys); }
                }

                public Bank() {
                    stores(Account.class);
                    on(Transfer.class, this::transfer);
                    onVoid(PayLater.class, later -> setTimer(
                            later.from(), later.timer(), now().plusMillis(300), new Pay(later.from(), later.to())));
                    onVoid(Pay.class, pay -> move(pay.from(), pay.to(), 1));
                    on(Total.class, total -> total.keys().stream()
                            .map(key -> read(Account.class, key))
                            .mapToLong(account -> account == null ? 0 : account.cents)
                            .sum());
                }

                @Override
                public PartitioningOracle oracle() {
                    return key -> key.charAt(0) - '0';
                }

                private Receipt transfer(Transfer transfer) {
                    long fee = 0;
                    move(transfer.from(), transfer.to(), transfer.cents() + fee);
                    return new Receipt(fee, false);
                }

                private void move(String from, String to, long cents) {
                    write(Account.class, from).cents -= cents;
                    write(Account.class, to).cents += cents;
                }
            }
            """;

    /** What a transfer costs under this release. */
    final long fee;

    /** Pairs of a text and its replacement. */
    @SuppressWarnings("ImmutableEnumChecker") // Nothing changes the array.
    private final String[] edits;

    BankRelease(long fee, String... edits) {
        this.fee = fee;
        this.edits = edits;
    }

    /** Compiles the release into a new directory under that one, and returns it. */
    Path compile(Path parent) throws IOException {
        String source = FIRST_SOURCE;
        for (BankRelease release : EnumSet.range(FIRST, this)) {
            for (int index = 0; index < release.edits.length; index += 2) {
                assertThat(source).containsOnlyOnce(release.edits[index]);
                source = source.replace(release.edits[index], release.edits[index + 1]);
            }
        }
        Path classes = Files.createTempDirectory(parent, name());
        Path file = Files.writeString(classes.resolve("Bank.java"), source);
        String classPath = System.getProperty("java.class.path");
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                classPath,
                                "-d",
                                classes.toString(),
                                file.toString()))
                .isZero();
        return classes;
    }
}
