package dev.rookery.internal.testsupport;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ObjIntConsumer;

/** Forwards connections between two loopback ports, counts their bytes, and delays or breaks them on demand. Thread-safe. */
public final class TcpProxy implements AutoCloseable {
    /** For each direction of a connection. Beyond it, the proxy stops reading. */
    private static final int MAX_DELAYED_CHUNKS = 4096;

    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "proxy");
        thread.setDaemon(true);
        return thread;
    });
    private final Set<Socket> sockets = new HashSet<>();
    private final AtomicLong bytes = new AtomicLong();
    private final AtomicInteger connections = new AtomicInteger();
    private boolean cut;
    private boolean stalled;
    private volatile boolean losesReplies;
    private volatile long delayNanos;
    private volatile ObjIntConsumer<byte[]> replyWatcher = (buffer, length) -> {};

    public TcpProxy() {
        try {
            listener = new ServerSocket(0, 50, LOOPBACK);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The bytes that the proxies have forwarded so far, in both directions. */
    public static long bytes(List<TcpProxy> proxies) {
        return proxies.stream().mapToLong(proxy -> proxy.bytes.get()).sum();
    }

    /** How many connections the proxies have accepted so far, also while they were cut. */
    public static int connections(List<TcpProxy> proxies) {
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

    /** Adds latency in each direction. Later bytes are read meanwhile, so the delay does not limit throughput. */
    public void delay(Duration delay) {
        delayNanos = delay.toNanos();
    }

    /** The watcher gets the buffer and length of each chunk that goes back to a caller, on the proxy's threads. */
    public void watchReplies(ObjIntConsumer<byte[]> watcher) {
        replyWatcher = watcher;
    }

    public synchronized void heal() {
        if (losesReplies) {
            // A stream cannot go on after a hole.
            cut();
        }
        cut = false;
        losesReplies = false;
        delayNanos = 0;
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
        Socket target = new Socket();
        try {
            target.connect(new InetSocketAddress(LOOPBACK, port));
            if (admit(caller, target)) {
                threads.execute(new Direction(target, caller, true)::pump);
                new Direction(caller, target, false).pump();
                return;
            }
        } catch (IOException | RejectedExecutionException unreachable) {
            // The caller sees its connection close.
        }
        hangUp(caller);
        hangUp(target);
    }

    private synchronized boolean admit(Socket caller, Socket target) {
        return !cut && sockets.add(caller) && sockets.add(target);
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

    /** Bytes that wait for their delay to pass. An empty chunk ends the stream. */
    @SuppressWarnings("ArrayRecordComponent") // Chunks are never compared.
    private record Chunk(byte[] bytes, long dueNanos) {}

    /** One direction of a connection. One thread reads and writes, until the first delay adds a thread that writes. */
    private final class Direction {
        private final Socket from;
        private final Socket to;
        private final boolean replies;
        private final BlockingQueue<Chunk> delayed = new LinkedBlockingQueue<>(MAX_DELAYED_CHUNKS);
        private boolean hasWriter;

        Direction(Socket from, Socket to, boolean replies) {
            this.from = from;
            this.to = to;
            this.replies = replies;
        }

        void pump() {
            try {
                readToEnd();
                if (hasWriter) {
                    // The writer closes the connection, after the bytes that are still delayed.
                    enqueue(new byte[0]);
                    return;
                }
            } catch (InterruptedException | RejectedExecutionException closed) {
                // The proxy has been closed.
            }
            disconnect();
        }

        private void readToEnd() throws InterruptedException {
            byte[] buffer = new byte[64 << 10];
            try {
                to.setTcpNoDelay(true);
                for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
                    if (!hasWriter && delayNanos > 0) {
                        threads.execute(this::writeWhenDue);
                        hasWriter = true;
                    }
                    if (hasWriter) {
                        enqueue(Arrays.copyOf(buffer, length));
                    } else {
                        write(buffer, length);
                    }
                }
            } catch (IOException broken) {
                // A broken connection ends like a closed one.
            }
        }

        private void enqueue(byte[] chunk) throws InterruptedException {
            delayed.put(new Chunk(chunk, System.nanoTime() + delayNanos));
        }

        private void writeWhenDue() {
            try {
                for (byte[] chunk = takeWhenDue(); chunk.length > 0; chunk = takeWhenDue()) {
                    try {
                        write(chunk, chunk.length);
                    } catch (IOException broken) {
                        // The loop goes on to the end of the stream, since the reader may be waiting for room.
                        disconnect();
                    }
                }
            } catch (InterruptedException closed) {
                // The proxy has been closed.
            }
            disconnect();
        }

        /** Parks, since Thread.sleep rounds to milliseconds. */
        private byte[] takeWhenDue() throws InterruptedException {
            Chunk chunk = delayed.take();
            for (long nanos; (nanos = chunk.dueNanos() - System.nanoTime()) > 0; ) {
                LockSupport.parkNanos(nanos);
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
            }
            return chunk.bytes();
        }

        private void write(byte[] buffer, int length) throws IOException, InterruptedException {
            awaitFlow();
            if (replies && losesReplies) {
                return;
            }
            bytes.addAndGet(length);
            if (replies) {
                replyWatcher.accept(buffer, length);
            }
            to.getOutputStream().write(buffer, 0, length);
        }

        private void disconnect() {
            hangUp(from);
            hangUp(to);
        }
    }
}
