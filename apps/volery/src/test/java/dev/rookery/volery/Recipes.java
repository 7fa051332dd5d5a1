package dev.rookery.volery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rookery.ClusterStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.atomic.AtomicValue;
import org.apache.curator.framework.recipes.atomic.DistributedAtomicLong;
import org.apache.curator.framework.recipes.barriers.DistributedBarrier;
import org.apache.curator.framework.recipes.cache.CuratorCache;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.StandardLockInternalsDriver;
import org.apache.curator.framework.state.ConnectionState;
import org.apache.curator.retry.RetryForever;
import org.apache.zookeeper.data.Stat;

/** Runs Curator's recipes on three clients, while gateways and leaders are stopped and restarted in turn. */
final class Recipes {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final int CLIENTS = 3;
    private static final int PARTITIONS = 2;

    private static final String LOCK = "/lock";

    private final VoleryCluster volery;
    private final List<Gateway> gateways = new ArrayList<>();
    private final List<CuratorFramework> clients = new ArrayList<>();
    private final List<LeaderLatch> latches = new ArrayList<>();
    private final List<Future<Void>> workers = new ArrayList<>();
    private final AtomicInteger holders = new AtomicInteger();
    private final AtomicInteger lostSessions = new AtomicInteger();
    private final AtomicInteger turns = new AtomicInteger();
    private final Set<Long> tickets = ConcurrentHashMap.newKeySet();
    private volatile boolean enough;

    private Recipes(VoleryCluster volery) {
        this.volery = volery;
    }

    static void survive(int faults) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (VoleryCluster volery =
                new VoleryCluster(PARTITIONS, 3, settings -> settings.leaderTimeout(Duration.ofSeconds(1)))) {
            new Recipes(volery).run(faults, threads);
        } finally {
            threads.shutdownNow();
        }
    }

    private void run(int faults, ExecutorService threads) throws Exception {
        gateways.addAll(List.of(volery.gateway(), volery.gateway()));
        for (int i = 0; i < CLIENTS; i++) {
            clients.add(connect());
            latches.add(new LeaderLatch(clients.get(i), "/latch"));
            latches.get(i).start();
        }
        CuratorCache cache = CuratorCache.build(clients.get(0), "/tickets");
        cache.start();
        DistributedBarrier barrier = new DistributedBarrier(clients.get(1), "/barrier");
        barrier.setBarrier();
        Future<Boolean> passed = threads.submit(
                () -> new DistributedBarrier(clients.get(2), "/barrier").waitOnBarrier(1, TimeUnit.DAYS));
        clients.forEach(client -> workers.add(threads.submit(() -> work(client))));

        for (int fault = 0; fault < faults; fault++) {
            awaitTurns();
            inflict(fault);
        }
        awaitTurns();
        enough = true;
        for (Future<Void> worker : workers) {
            worker.get();
        }

        assertThat(lostSessions).hasValue(0);
        // An increment whose answer is lost is tried again, so the counter may be ahead.
        assertThat(counter(clients.get(0)).get().postValue()).isGreaterThanOrEqualTo(tickets.size());
        await().atMost(PATIENCE).until(() -> cache.stream().count() == tickets.size() + 1);
        assertThat(passed).isNotDone();
        barrier.removeBarrier();
        assertThat(passed.get()).isTrue();
        while (!latches.isEmpty()) {
            LeaderLatch leader = await().atMost(PATIENCE)
                    .until(
                            () -> latches.stream()
                                    .filter(LeaderLatch::hasLeadership)
                                    .toList(),
                            leaders -> leaders.size() == 1)
                    .get(0);
            leader.close();
            latches.remove(leader);
        }
        cache.close();
        await().atMost(PATIENCE).until(volery.cluster::status, ClusterStatus::replicasAgree);
    }

    private void inflict(int fault) {
        if (fault % 3 == 2) {
            volery.cluster.restart(volery.cluster.leader(fault / 3 % PARTITIONS));
        } else {
            Gateway old = gateways.get(fault % 3);
            old.close();
            gateways.set(fault % 3, volery.gateway(builder -> builder.address(old.address())));
        }
    }

    private CuratorFramework connect() {
        CuratorFramework client = volery.own(CuratorFrameworkFactory.builder()
                .connectString(gateways.stream().map(Gateway::connectString).collect(Collectors.joining(",")))
                .retryPolicy(new RetryForever(50))
                .build());
        client.getConnectionStateListenable()
                .addListener((unused, state) -> lostSessions.addAndGet(state == ConnectionState.LOST ? 1 : 0));
        client.start();
        return client;
    }

    /** Takes a ticket outside the lock, and files it inside. */
    private Void work(CuratorFramework client) throws Exception {
        InterProcessMutex lock = new InterProcessMutex(client, LOCK, new PatientDriver());
        while (!enough) {
            AtomicValue<Long> ticket = counter(client).increment();
            assertThat(ticket.succeeded() && tickets.add(ticket.postValue()))
                    .as("ticket %d is new", ticket.postValue())
                    .isTrue();
            lock.acquire();
            assertThat(holders.incrementAndGet()).isOne();
            client.create().idempotent().creatingParentsIfNeeded().forPath("/tickets/" + ticket.postValue());
            holders.decrementAndGet();
            lock.release();
            turns.incrementAndGet();
        }
        return null;
    }

    /**
     * If the connection is lost twice during one protected create, Curator 5.9 gives null, whatever the server: its search
     * for the node has marked the create's retry loop as complete. The node may exist or not.
     */
    private static final class PatientDriver extends StandardLockInternalsDriver {
        @Override
        public String createsTheLock(CuratorFramework client, String path, byte[] data) throws Exception {
            String created = super.createsTheLock(client, path, data);
            if (created != null) {
                return created;
            }
            client.createContainers(LOCK);
            for (String child : client.getChildren().forPath(LOCK)) {
                Stat stat = client.checkExists().forPath(LOCK + "/" + child);
                if (stat != null
                        && stat.getEphemeralOwner()
                                == client.getZookeeperClient().getZooKeeper().getSessionId()) {
                    return LOCK + "/" + child;
                }
            }
            return createsTheLock(client, path, data);
        }
    }

    private static DistributedAtomicLong counter(CuratorFramework client) {
        return new DistributedAtomicLong(client, "/counter", new RetryForever(5));
    }

    private void awaitTurns() {
        int goal = turns.get() + CLIENTS;
        await().atMost(PATIENCE)
                .until(() -> turns.get() >= goal || workers.stream().anyMatch(Future::isDone));
    }
}
