package dev.rookery;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** Holds the handlers that pass it while it is shut. */
public final class Gate implements Runnable {
    private final AtomicInteger arrivals = new AtomicInteger();
    private volatile CountDownLatch opened = new CountDownLatch(0);

    public Gate shut() {
        opened = new CountDownLatch(1);
        return this;
    }

    public void open() {
        opened.countDown();
    }

    public int arrivals() {
        return arrivals.get();
    }

    @Override
    public void run() {
        arrivals.incrementAndGet();
        try {
            opened.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException("The replica is stopping.", e);
        }
    }
}
