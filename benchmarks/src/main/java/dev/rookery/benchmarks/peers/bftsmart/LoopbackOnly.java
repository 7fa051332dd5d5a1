package dev.rookery.benchmarks.peers.bftsmart;

import dev.rookery.benchmarks.BenchmarkFailedException;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/**
 * BFT-SMaRt opens its replica port on the wildcard address, with no setting to change that, and deserializes whatever
 * arrives there. Rather than touch its jar, this makes loopback the wildcard address of the whole JVM.
 */
final class LoopbackOnly {
    static final List<String> JVM_OPTIONS =
            List.of("-Djava.net.preferIPv4Stack=true", "--add-opens=java.base/java.net=ALL-UNNAMED");

    private LoopbackOnly() {}

    /** Fails unless the change took effect, since it rests on the JDK's private fields */
    static void enforce() {
        String refusal = "This JDK cannot keep BFT-SMaRt on loopback, so it was not started; use OpenJDK 17 to 25.";
        try {
            Field implField = InetAddress.class.getDeclaredField("impl");
            implField.setAccessible(true);
            Object impl = implField.get(null);
            Field wildcard = impl.getClass().getDeclaredField("anyLocalAddress");
            wildcard.setAccessible(true);
            wildcard.set(impl, InetAddress.getLoopbackAddress());
        } catch (ReflectiveOperationException | InaccessibleObjectException e) {
            throw new BenchmarkFailedException(refusal, e);
        }
        if (!new InetSocketAddress(0).getAddress().isLoopbackAddress()) {
            throw new BenchmarkFailedException(refusal);
        }
    }
}
