package dev.rookery.apps.coin;

import static dev.rookery.apps.TwoPartitions.identityOn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.apps.Identity;
import dev.rookery.apps.TwoPartitions;
import dev.rookery.apps.coin.Ledger.Balance;
import dev.rookery.apps.coin.Ledger.Coin;
import dev.rookery.apps.coin.Ledger.Coins;
import dev.rookery.apps.coin.Ledger.CountSupply;
import dev.rookery.apps.coin.Ledger.FoundMint;
import dev.rookery.apps.coin.Ledger.Issue;
import dev.rookery.apps.coin.Ledger.NextSerial;
import dev.rookery.apps.coin.Ledger.Totals;
import dev.rookery.apps.coin.Ledger.Transfer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test has a payer and a payee of its own, on different partitions. */
class LedgerTest {
    private static final Identity MINT = Identity.forTesting("the test's mint");

    @RegisterExtension
    static final TwoPartitions ledger = new TwoPartitions(Ledger::new);

    private Identity payer;
    private Identity payee;

    @BeforeAll
    static void foundTheMint() {
        ledger.refuses(Issue.signed(MINT, 0, MINT.address(), List.of(1L)), "has no mint");
        ledger.call(new FoundMint(MINT.address()));
    }

    @BeforeEach
    void openAccounts(TestInfo test) {
        payer = identityOn(0, test.getDisplayName());
        payee = identityOn(1, test.getDisplayName());
    }

    @AfterEach
    void theSupplyIsConserved() {
        Totals totals = ledger.call(new CountSupply());
        assertThat(totals.held()).isEqualTo(totals.supply());
    }

    @Test
    void aTransferPaysTheReceiverAndReturnsTheChange() {
        List<Coin> made = ledger.call(Transfer.signed(payer, issue(30L, 20L), payee.address(), 35));

        assertThat(made).extracting(Coin::amount).containsExactly(35L, 15L);
        assertThat(ledger.call(new Coins(payee.address(), "", 10))).containsExactly(made.get(0));
        assertThat(ledger.call(new Coins(payer.address(), "", 10))).containsExactly(made.get(1));

        assertThat(ledger.call(Transfer.signed(payee, List.of(made.get(0).id()), payer.address(), 35)))
                .hasSize(1);
        assertThat(balances()).containsExactly(50L, 0L);
    }

    @Test
    void aTransferToOneselfKeepsTheBalance() {
        ledger.call(Transfer.signed(payer, issue(10L), payer.address(), 4));
        assertThat(ledger.call(new Coins(payer.address(), "", 10)))
                .extracting(Coin::amount)
                .containsExactlyInAnyOrder(4L, 6L);
    }

    @Test
    void ofManyTransfersOfOneCoinAtOnceExactlyOneSucceeds() {
        List<String> coin = issue(100L);
        List<Transfer> rivals = IntStream.rangeClosed(1, 20)
                .mapToObj(amount -> Transfer.signed(payer, coin, (amount % 2 == 0 ? payee : payer).address(), amount))
                .toList();
        List<CompletableFuture<String>> outcomes = rivals.stream()
                .map(transfer -> ledger.submit(transfer)
                        .handle((coins, failure) -> failure == null ? "paid" : failure.getMessage()))
                .toList();

        assertThat(outcomes.stream().map(CompletableFuture::join))
                .containsOnlyOnce("paid")
                .allMatch(outcome -> outcome.equals("paid") || outcome.contains("no unspent coin"));
    }

    @Test
    void aCountAmidTransfersBetweenPartitionsFindsEveryCoinOnce() {
        long supply = ledger.call(new CountSupply()).supply() + 200;
        List<Transfer> transfers = issue(Collections.nCopies(20, 10L).toArray(Long[]::new)).stream()
                .map(coin -> Transfer.signed(payer, List.of(coin), payee.address(), 7))
                .toList();
        List<CompletableFuture<?>> payments = new ArrayList<>();
        List<CompletableFuture<Totals>> counts = new ArrayList<>();
        for (Transfer transfer : transfers) {
            payments.add(ledger.submit(transfer));
            counts.add(ledger.submit(new CountSupply()));
        }
        payments.forEach(CompletableFuture::join);

        assertThat(counts.stream().map(CompletableFuture::join)).containsOnly(new Totals(supply, supply));
        assertThat(balances()).containsExactly(60L, 140L);
    }

    @Test
    void aRepeatedTransferIsRefused() {
        Transfer transfer = Transfer.signed(payer, issue(10L), payee.address(), 3);
        ledger.call(transfer);
        ledger.refuses(transfer, "no unspent coin");
        assertThat(balances()).containsExactly(7L, 3L);
    }

    @Test
    void aRefusedTransferSpendsNothing() {
        String coin = issue(10L).get(0);
        ledger.refuses(Transfer.signed(payer, List.of(coin, coin), payee.address(), 20), "no unspent coin");
        ledger.refuses(Transfer.signed(payer, List.of(coin, ""), payee.address(), 5), "no unspent coin");
        ledger.refuses(Transfer.signed(payer, List.of(coin), payee.address(), 11), "worth only 10");
        assertThat(balances()).containsExactly(10L, 0L);
    }

    @Test
    void onlyTheOwnerSpendsACoinAndOnlyAsSigned() {
        List<String> coins = issue(10L, 10L);
        List<String> first = coins.subList(0, 1);
        String signature = Transfer.signed(payer, first, payer.address(), 1).signature();

        ledger.refuses(Transfer.signed(payee, first, payee.address(), 1), "no unspent coin");
        ledger.refuses(new Transfer(payer.address(), first, payee.address(), 1, signature), "not signed");
        ledger.refuses(new Transfer(payer.address(), first, payer.address(), 2, signature), "not signed");
        ledger.refuses(new Transfer(payer.address(), coins, payer.address(), 1, signature), "not signed");
        assertThat(balances()).containsExactly(20L, 0L);
    }

    @Test
    void onlyTheMintIssuesAndEachIssueCountsOnce() {
        ledger.refuses(new FoundMint(payer.address()), "another mint");
        ledger.refuses(Issue.signed(payer, nextSerial(), payer.address(), List.of(5L)), "not signed");
        Issue issue = Issue.signed(MINT, nextSerial(), payee.address(), List.of(5L));
        ledger.call(issue);
        ledger.refuses(issue, "serial number");
        assertThat(balances()).containsExactly(0L, 5L);
    }

    @Test
    void theSupplyCannotOverflow() {
        long serial = nextSerial();
        ledger.refuses(Issue.signed(MINT, serial, payee.address(), List.of(1L, Long.MAX_VALUE)), "cannot exceed");
        assertThat(nextSerial()).isEqualTo(serial);
        assertThat(balances()).containsExactly(0L, 0L);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -1, Long.MIN_VALUE})
    void anAmountMustBePositive(long amount) {
        assertThatThrownBy(() -> Transfer.signed(payer, List.of("coin"), payee.address(), amount))
                .hasMessage("An amount must be positive.");
        assertThatThrownBy(() -> Issue.signed(MINT, 0, payee.address(), List.of(amount)))
                .hasMessage("An amount must be positive.");
    }

    @Test
    void theWorkloadsCheckNoticesALedgerWithOtherTotals() {
        assertThatThrownBy(() -> new CoinWorkload(1, 1, 70).check(ledger))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("Of 32000000 issued, the mint counts");
    }

    private List<String> issue(Long... amounts) {
        return ledger.call(Issue.signed(MINT, nextSerial(), payer.address(), List.of(amounts))).stream()
                .map(Coin::id)
                .toList();
    }

    private static long nextSerial() {
        return ledger.call(new NextSerial());
    }

    private List<Long> balances() {
        return List.of(ledger.call(new Balance(payer.address())), ledger.call(new Balance(payee.address())));
    }
}
