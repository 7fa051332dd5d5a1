package dev.rookery.internal.consensus;

import static dev.rookery.internal.consensus.TestGroup.LEADER_TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ForkJoinWorkerThread;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The part of the {@link EngineSuite} that needs the JVM to itself. */
public abstract class QuietEngineSuite extends GroupFixture {
    /** Whether the thread is of a fixed pool that the engine's library keeps for the whole JVM. */
    protected boolean isShared(Thread thread) {
        return false;
    }

    @Test
    void anIdleGroupOrdersNothing() throws IOException {
        startAtLeader(3).propose(AppliedEntries.entry(1, 100));
        group.await("the entry", () -> group.host(0).ledger().number() == 1);
        long position = group.host(0).position();
        assertThat(group.within(
                        LEADER_TIMEOUT.multipliedBy(2), () -> group.host(0).position() != position))
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aGroupInWhichAllAreUnfitKeepsItsLeader(int size) throws IOException {
        int leader = start(size);
        int changes = group.host(leader).leaderChanges();

        for (int after = 1; after <= size; after++) {
            group.engine((leader + after) % size).setFitToLead(false);
            // So that the leader hears of its followers first.
            group.write(3, 100);
            group.awaitAgreement();
        }

        assertThat(group.within(LEADER_TIMEOUT, () -> group.host(leader).leaderChanges() != changes))
                .isFalse();
    }

    @Test
    void aPortInUseIsAnErrorThatNamesIt() throws IOException {
        InetSocketAddress address = newGroup(1).address(0);
        Set<Thread> threads = Thread.getAllStackTraces().keySet();
        try (var taken = new ServerSocket(address.getPort(), 1, address.getAddress())) {
            assertThatThrownBy(() -> group.start(0))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining(":" + address.getPort());
        }
        assertThat(Thread.getAllStackTraces().keySet()).isSubsetOf(threads);
    }

    @Test
    void closingReturnsThreadsDescriptorsAndPorts() throws IOException {
        newGroup(3);
        startWriteAndClose();
        Set<Thread> threads = Thread.getAllStackTraces().keySet();
        long descriptors = openDescriptors();
        for (int round = 0; round < 2; round++) {
            startWriteAndClose();
        }
        // A library may keep what its users share for a moment longer.
        await().pollInSameThread().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> !isShared(thread) && !(thread instanceof ForkJoinWorkerThread))
                    .isSubsetOf(threads);
            assertThat(openDescriptors()).isLessThanOrEqualTo(descriptors);
        });
    }

    private void startWriteAndClose() throws IOException {
        group = group.anew();
        group.startAll().write(10, 100);
        group.close();
    }

    private static long openDescriptors() {
        return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getOpenFileDescriptorCount()
                : 0;
    }
}
