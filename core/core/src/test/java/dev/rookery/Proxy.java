package dev.rookery;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Forwards connections between two loopback ports, and spoils them on demand. Thread-safe. */
public final class Proxy implements AutoCloseable {
    private static final int SNAPSHOT_VERSION = 2;

    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = new HashSet<>();
    private final AtomicLong bytes = new AtomicLong();
    private final AtomicLong snapshots = new AtomicLong();
    private final AtomicInteger connections = new AtomicInteger();
    private boolean cut;
    private boolean stalled;
    private volatile boolean losesReplies;
    private volatile long lagMillis;

    public Proxy() {
        try {
            listener = new ServerSocket(0, 50, LOOPBACK);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What these have carried so far, both ways. */
    public static long bytes(List<Proxy> proxies) {
        return proxies.stream().mapToLong(proxy -> proxy.bytes.get()).sum();
    }

    /** How many snapshots these have begun to carry. Digests take the same way, so bytes alone do not tell. */
    public static long snapshots(List<Proxy> proxies) {
        return proxies.stream().mapToLong(proxy -> proxy.snapshots.get()).sum();
    }

    /** Whether anyone has ever tried to connect. */
    public static int connections(List<Proxy> proxies) {
        return proxies.stream().mapToInt(proxy -> proxy.connections.get()).sum();
    }

    public int port() {
        return listener.getLocalPort();
    }

    public void forwardTo(int port) {
        threads.execute(() -> {
            try {
                while (true) {
                    Socket caller = listener.accept();
                    connections.incrementAndGet();
                    threads.execute(() -> serve(caller, port));
                }
            } catch (IOException | RejectedExecutionException closed) {
                // The proxy has been closed.
            }
        });
    }

    /** Breaks every connection, and each new one. */
    public synchronized void cut() {
        cut = true;
        Set.copyOf(sockets).forEach(this::hangUp);
    }

    /** Holds back all bytes until it is healed, and leaves the connections open. */
    public synchronized void stall() {
        stalled = true;
    }

    /** Lets the callers' bytes through, and none back. */
    public void loseReplies() {
        losesReplies = true;
    }

    /** Holds back all bytes, both ways. */
    public void lag(Duration lag) {
        lagMillis = lag.toMillis();
    }

    public synchronized void heal() {
        if (losesReplies) {
            // A stream cannot go on after a hole.
            cut();
        }
        cut = false;
        losesReplies = false;
        lagMillis = 0;
        stalled = false;
        notifyAll();
    }

    @Override
    public void close() {
        cut();
        threads.shutdownNow();
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void serve(Socket caller, int port) {
        try (caller;
                Socket target = new Socket(LOOPBACK, port)) {
            if (admit(caller, target)) {
                threads.execute(() -> pump(target, caller, true));
                pump(caller, target, false);
            }
        } catch (IOException | RejectedExecutionException unreachable) {
            // The caller sees its connection close.
        }
    }

    private synchronized boolean admit(Socket caller, Socket target) {
        return !cut && sockets.add(caller) && sockets.add(target);
    }

    /** Looks for a chunk's tag, block 0, a record's length, the header's tag and its version. */
    private static boolean startsASnapshot(byte[] read, int length) {
        for (int i = 0; i + 4 < length; i++) {
            if (read[i] == 36 && read[i + 1] == 0 && read[i + 3] == 1 && read[i + 4] == SNAPSHOT_VERSION) {
                return true;
            }
        }
        return false;
    }

    private void pump(Socket from, Socket to, boolean replies) {
        byte[] buffer = new byte[64 << 10];
        try {
            to.setTcpNoDelay(true);
            for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
                long lag = lagMillis;
                if (lag > 0) {
                    Thread.sleep(lag);
                }
                awaitFlow();
                if (!(replies && losesReplies)) {
                    bytes.addAndGet(length);
                    if (replies && startsASnapshot(buffer, length)) {
                        snapshots.incrementAndGet();
                    }
                    to.getOutputStream().write(buffer, 0, length);
                }
            }
        } catch (IOException | InterruptedException broken) {
            // Both ends hear of it below.
        } finally {
            hangUp(from);
            hangUp(to);
        }
    }

    private synchronized void awaitFlow() throws InterruptedException {
        while (stalled) {
            wait();
        }
    }

    private synchronized void hangUp(Socket socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
