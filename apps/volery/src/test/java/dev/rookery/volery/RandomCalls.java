package dev.rookery.volery;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.AsyncCallback.Children2Callback;
import org.apache.zookeeper.AsyncCallback.ChildrenCallback;
import org.apache.zookeeper.AsyncCallback.Create2Callback;
import org.apache.zookeeper.AsyncCallback.StringCallback;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.WatcherType;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;

/**
 * Makes seeded calls through ZooKeeper's own client, and records every reply and event. In each step one of a few
 * sessions sends a burst without waiting, and then all of them sync. Which calls it makes depends on the seed alone.
 */
final class RandomCalls {
    private static final int SESSIONS = 3;
    private static final int MAX_BURST = 12;
    private static final Pattern ZXID = Pattern.compile("zxid (\\d+)");
    private static final Id ANYONE = ZooDefs.Ids.ANYONE_ID_UNSAFE;

    /** Connects the client of a new session. The sessions are numbered from 0. */
    interface Clients {
        ZooKeeper connect(int session) throws Exception;
    }

    private final Clients clients;
    private final Random random;
    private final List<User> users = new ArrayList<>();
    private final Map<Long, Integer> owners = new ConcurrentHashMap<>(Map.of(0L, 0));

    private RandomCalls(Clients clients, long seed) {
        this.clients = clients;
        this.random = new Random(seed);
    }

    /** Each session's replies and events, in the order of their coming. Zxids are given by rank, and times are left out. */
    static List<String> transcript(Clients clients, long seed, int steps) throws Exception {
        RandomCalls calls = new RandomCalls(clients, seed);
        List<String> lines = new ArrayList<>();
        try {
            while (calls.users.size() < SESSIONS) {
                calls.users.add(calls.new User());
            }
            for (int step = 0; step < steps; step++) {
                calls.step("step " + step, lines);
            }
        } finally {
            for (User user : calls.users) {
                user.zk.close();
            }
        }
        return ranked(lines);
    }

    private void step(String name, List<String> lines) throws Exception {
        int actor = random.nextInt(SESSIONS);
        boolean closes = random.nextInt(100) == 0;
        if (closes) {
            users.get(actor).zk.close();
            users.set(actor, new User());
        } else if (random.nextInt(30) == 0) {
            // Not within a burst, since ZooKeeper lets it overtake the calls before it.
            users.get(actor)
                    .zk
                    .addAuthInfo(
                            "digest",
                            pick(credential(), credential(), RealZooKeeper.SUPER_LOGIN)
                                    .getBytes(UTF_8));
        } else {
            for (int calls = 1 + random.nextInt(MAX_BURST); calls > 0; calls--) {
                users.get(actor).call();
            }
        }
        for (int i = 0; i < SESSIONS; i++) {
            int index = (actor + i) % SESSIONS;
            // ZooKeeper removes a session's ephemerals in no set order.
            Stream<String> heard = closes
                    ? users.get(index).drain().sorted()
                    : users.get(index).drain();
            heard.forEach(line -> lines.add(name + ", session " + index + ": " + line));
        }
    }

    private static List<String> ranked(List<String> lines) {
        List<Long> zxids = lines.stream()
                .flatMap(line -> ZXID.matcher(line).results())
                .map(match -> Long.parseLong(match.group(1)))
                .distinct()
                .sorted()
                .toList();
        return lines.stream()
                .map(line -> ZXID.matcher(line)
                        .replaceAll(match -> "#" + Collections.binarySearch(zxids, Long.parseLong(match.group(1)))))
                .toList();
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String path() {
        if (random.nextInt(25) == 0) {
            return pick("/", "/zookeeper", "/zookeeper/quota", "/a/q0000000001", "/b/0000000000", "/été");
        }
        StringBuilder path = new StringBuilder();
        for (int depth = pick(1, 1, 2, 2, 2, 3); depth > 0; depth--) {
            path.append(pick("/a", "/a", "/b", "/b", "/c"));
        }
        return path.toString();
    }

    /** Not one that would lock everybody out for good. */
    private String lowPath() {
        String path = path();
        return path.length() <= 2 || path.startsWith("/zookeeper") ? "/c/c" : path;
    }

    private byte[] data() {
        byte[] data = new byte[pick(0, 1, 5, 5, 300, 3000)];
        random.nextBytes(data);
        return random.nextInt(10) == 0 ? null : data;
    }

    private int version() {
        return pick(-1, -1, -1, -1, 0, 1, 2);
    }

    private List<ACL> acl() throws Exception {
        List<ACL> acl = new ArrayList<>();
        for (int entries = 1 + random.nextInt(3); entries > 0; entries--) {
            Id digest = new Id("digest", DigestAuthenticationProvider.generateDigest(credential()));
            Id invalid = pick(
                    new Id("digest", "ann"),
                    new Id("ip", "host"),
                    new Id("ip", "10.0.0.0/33"),
                    new Id("world", "all"),
                    new Id("sasl", "a@b@c"),
                    new Id("x509", "app"),
                    new Id("super", ""),
                    new Id("x", "y"));
            Id ip = new Id(
                    "ip", pick("127.0.0.1", "127.0.0.0/8", "127.0.0.2", "10.0.0.0/8", "0.0.0.0/0", "127.0.0.2/30"));
            Id sasl = new Id("sasl", pick("ann", "bob", "ann/host@REALM"));
            Id x509 = new Id("x509", pick(CertifiedClient.SUBJECT, "CN=app, O=Shop", "CN=other"));
            acl.add(new ACL(
                    pick(31, 31, random.nextInt(32)),
                    pick(
                            ANYONE,
                            ANYONE,
                            ZooDefs.Ids.AUTH_IDS,
                            digest,
                            digest,
                            ip,
                            ip,
                            sasl,
                            sasl,
                            x509,
                            pick(invalid, ip))));
        }
        return acl;
    }

    private String credential() {
        return pick("ann:secret", "ann:guess", "bob:pass:word");
    }

    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    private record Creation(String path, byte[] data, List<ACL> acl, CreateMode mode, long ttl) {}

    /** Containers get no children, since the two systems take different times to remove an emptied one. */
    private Creation creation() throws Exception {
        CreateMode mode = pick(CreateMode.PERSISTENT, CreateMode.PERSISTENT, pick(CreateMode.values()));
        String path = random.nextInt(4) == 0 ? lowPath() : path();
        path = path.startsWith("/zookeeper/") ? "/zookeeper" : path;
        path += mode.isContainer() ? "box" : mode.isSequential() ? pick("", "q", path.equals("/") ? "" : "/") : "";
        boolean guarded = path.length() > 2 && random.nextInt(4) == 0;
        return new Creation(
                path, data(), guarded ? acl() : ZooDefs.Ids.OPEN_ACL_UNSAFE, mode, mode.isTTL() ? 3_600_000 : -1);
    }

    private Op write() throws Exception {
        Creation c = creation();
        return pick(
                c.mode.isTTL()
                        ? Op.create(c.path, c.data, c.acl, c.mode, c.ttl)
                        : Op.create(c.path, c.data, c.acl, c.mode),
                Op.delete(path(), version()),
                Op.setData(path(), data(), version()),
                Op.setData("/", data(), -1),
                Op.check(path(), version()));
    }

    private String show(Object value) {
        if (value instanceof Stat s) {
            return "stat(zxid %d zxid %d zxid %d, versions %d %d %d, owner %s, %d bytes, %d children)"
                    .formatted(
                            s.getCzxid(),
                            s.getMzxid(),
                            s.getPzxid(),
                            s.getVersion(),
                            s.getCversion(),
                            s.getAversion(),
                            owners.get(s.getEphemeralOwner()),
                            s.getDataLength(),
                            s.getNumChildren());
        } else if (value instanceof byte[] bytes) {
            return "data " + bytes.length + "/" + Arrays.hashCode(bytes);
        } else if (value instanceof OpResult.CreateResult r) {
            return r.getType() + " " + r.getPath() + " " + show(r.getStat());
        } else if (value instanceof OpResult.SetDataResult r) {
            return show(r.getStat());
        } else if (value instanceof OpResult.GetDataResult r) {
            return show(r.getData()) + " " + show(r.getStat());
        } else if (value instanceof OpResult.GetChildrenResult r) {
            return show(sorted(r.getChildren()));
        } else if (value instanceof OpResult r) {
            return "result " + r.getType() + (r instanceof OpResult.ErrorResult error ? " " + error.getErr() : "");
        } else if (value instanceof List<?> list) {
            return list.stream().map(this::show).toList().toString();
        }
        return String.valueOf(value).strip();
    }

    /** For what ZooKeeper takes from hash sets: children, ephemerals, and the identities that {@code auth} stands for. */
    private static List<String> sorted(List<?> items) {
        return items == null
                ? null
                : items.stream().map(Object::toString).sorted().toList();
    }

    private final class User implements Watcher {
        final ZooKeeper zk = clients.connect(owners.size() - 1);
        final Queue<String> heard = new ConcurrentLinkedQueue<>();

        User() throws Exception {
            owners.put(zk.getSessionId(), owners.size());
        }

        @Override
        public void process(WatchedEvent event) {
            if (event.getType() != Event.EventType.None) {
                heard.add("event " + event.getType() + " " + event.getPath()
                        + (event.getZxid() < 0 ? "" : " zxid " + event.getZxid()));
            }
        }

        Stream<String> drain() {
            CompletableFuture<Integer> synced = new CompletableFuture<>();
            zk.sync("/", (rc, path, context) -> synced.complete(rc), null);
            heard.add("sync " + synced.join());
            List<String> lines = List.copyOf(heard);
            heard.clear();
            return lines.stream();
        }

        void note(String call, int rc, String path, Object... results) {
            heard.add(call + " " + path + " " + KeeperException.Code.get(rc) + " " + show(Arrays.asList(results)));
        }

        void call() throws Exception {
            Watcher watcher = random.nextInt(3) == 0 ? this : null;
            switch (random.nextInt(26)) {
                case 0, 1, 2 -> {
                    Creation c = creation();
                    zk.create(
                            c.path,
                            c.data,
                            c.acl,
                            c.mode,
                            (Create2Callback) (rc, p, x, name, stat) -> note("create2", rc, p, name, stat),
                            null,
                            c.ttl);
                }
                case 3, 4 -> {
                    Creation c = creation();
                    zk.create(
                            c.path,
                            c.data,
                            c.acl,
                            c.mode.isTTL() ? CreateMode.PERSISTENT_SEQUENTIAL : c.mode,
                            (StringCallback) (rc, p, x, name) -> note("create", rc, p, name),
                            null);
                }
                case 5, 6, 7, 8 -> zk.delete(path(), version(), (rc, p, x) -> note("delete", rc, p), null);
                case 9, 10, 11 ->
                    zk.setData(path(), data(), version(), (rc, p, x, stat) -> note("setData", rc, p, stat), null);
                case 12, 13 -> zk.exists(path(), watcher, (rc, p, x, stat) -> note("exists", rc, p, stat), null);
                case 14, 15 ->
                    zk.getData(path(), watcher, (rc, p, x, data, stat) -> note("getData", rc, p, data, stat), null);
                case 16 ->
                    zk.getChildren(
                            path(),
                            watcher,
                            (ChildrenCallback) (rc, p, x, names) -> note("getChildren", rc, p, sorted(names)),
                            null);
                case 17 ->
                    zk.getChildren(
                            path(),
                            watcher,
                            (Children2Callback)
                                    (rc, p, x, names, stat) -> note("getChildren2", rc, p, sorted(names), stat),
                            null);
                case 18 ->
                    zk.getACL(path(), null, (rc, p, x, acl, stat) -> note("getACL", rc, p, sorted(acl), stat), null);
                case 19 -> {
                    zk.setACL(lowPath(), acl(), version(), (rc, p, x, stat) -> note("setACL", rc, p, stat), null);
                    // Until it is committed, ZooKeeper checks later writes against the old list.
                    zk.sync("/");
                }
                case 20, 21 -> {
                    List<Op> ops = new ArrayList<>();
                    for (int count = 1 + random.nextInt(4); count > 0; count--) {
                        ops.add(write());
                    }
                    zk.multi(ops, (rc, p, x, results) -> note("multi", rc, p, results), null);
                }
                case 22 ->
                    zk.multi(
                            List.of(Op.getData(path()), Op.getChildren(path()), Op.getData(path())),
                            (rc, p, x, results) -> note("multiRead", rc, p, results),
                            null);
                case 23 ->
                    zk.removeAllWatches(
                            path(),
                            pick(WatcherType.values()),
                            false,
                            (rc, p, x) -> note("removeWatches", rc, p),
                            null);
                default -> rareCall();
            }
        }

        private void rareCall() throws Exception {
            switch (random.nextInt(7)) {
                case 6 -> {
                    // The reply to this call must not be noted before those to the earlier ones.
                    heard.addAll(drain().toList());
                    heard.add("whoAmI " + show(sorted(zk.whoAmI())));
                }
                case 0 ->
                    zk.addWatch(path(), this, pick(AddWatchMode.values()), (rc, p, x) -> note("addWatch", rc, p), null);
                case 1, 2 ->
                    zk.getAllChildrenNumber(
                            path(), (rc, p, x, number) -> note("getAllChildrenNumber", rc, p, number), null);
                case 3, 4 ->
                    zk.getEphemerals(
                            pick("/", "/a", path()),
                            (rc, x, paths) -> note("getEphemerals", rc, "", sorted(paths)),
                            null);
                default ->
                    zk.removeWatches(
                            path(),
                            this,
                            pick(WatcherType.values()),
                            false,
                            (rc, p, x) -> note("checkWatches", rc, p),
                            null);
            }
        }
    }
}
