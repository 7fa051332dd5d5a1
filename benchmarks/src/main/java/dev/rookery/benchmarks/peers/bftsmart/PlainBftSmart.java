package dev.rookery.benchmarks.peers.bftsmart;

import bftsmart.communication.client.ReplyListener;
import bftsmart.tom.AsynchServiceProxy;
import bftsmart.tom.RequestContext;
import bftsmart.tom.core.messages.TOMMessage;
import bftsmart.tom.core.messages.TOMMessageType;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.load.ReplicaResources;
import dev.rookery.benchmarks.load.StoreClient;
import dev.rookery.benchmarks.load.StoreCluster;
import dev.rookery.benchmarks.load.StoreSubject;
import dev.rookery.benchmarks.process.ClassPaths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** BFT-SMaRt as published: each write is one request of its own asynchronous client. */
public final class PlainBftSmart implements StoreSubject {
    /** A proxy waits for one request to be written before it takes the next, so few of them cannot fill a batch. */
    private static final int CLIENTS = 16;

    private static final String JAR = "bft-smart.jar";

    @Override
    public String name() {
        return "bft-smart";
    }

    @Override
    public List<Path> classPath(Path directory) throws IOException {
        return Stream.concat(
                        Stream.of(ClassPaths.extract(PlainBftSmart.class, JAR, directory)),
                        ClassPaths.current().stream())
                .toList();
    }

    @Override
    public List<String> jvmOptions() {
        return LoopbackOnly.JVM_OPTIONS;
    }

    @Override
    public StoreCluster start(ReplicaResources site) throws Exception {
        // The patched copy of this class is on the class path too, further back.
        String source = TOMMessage.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath();
        if (!source.endsWith("/" + JAR)) {
            throw new BenchmarkFailedException("BFT-SMaRt was loaded from " + source + ", which is not the original.");
        }
        LoopbackOnly.enforce();
        BftSmartGroup group = BftSmartGroup.start(ReplicaResources.REPLICAS);
        List<StoreClient> clients = IntStream.range(0, CLIENTS)
                .<StoreClient>mapToObj(number -> new Proxy(group.client(number)))
                .toList();
        return () -> clients;
    }

    private record Proxy(AsynchServiceProxy proxy) implements StoreClient {
        @Override
        public CompletableFuture<?> put(String key, byte[] value) {
            return send(key, value);
        }

        @Override
        public CompletableFuture<byte[]> get(String key) {
            return send(key, new byte[0]);
        }

        private CompletableFuture<byte[]> send(String key, byte[] value) {
            FirstReply reply = new FirstReply(proxy, new CompletableFuture<>());
            proxy.invokeAsynchRequest(MapReplica.request(key, value), reply, TOMMessageType.ORDERED_REQUEST);
            return reply.content();
        }
    }

    /** Where replicas can only crash, one reply is proof enough, and is faster than the library's default of two. */
    private record FirstReply(AsynchServiceProxy proxy, CompletableFuture<byte[]> content) implements ReplyListener {
        @Override
        public void replyReceived(RequestContext request, TOMMessage reply) {
            proxy.cleanAsynchRequest(request.getOperationId());
            content.complete(reply.getContent());
        }

        @Override
        public void reset() {}
    }
}
