package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.socket.SocketLoop;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.apache.ratis.thirdparty.com.google.protobuf.Parser;

/** A connection to a real engine's port, on which a test plays another member. */
final class ScriptedPeer implements AutoCloseable {
    private final SocketLoop loop = new SocketLoop("scripted-peer", true, RaftHello.BYTES, Throwable::printStackTrace);
    private final RpcClient client;

    /** The settings name the member that it plays, and its group. */
    ScriptedPeer(EngineSettings played, Member callee) {
        client = new RpcClient(loop, new RaftHello(played), RatisPeers.peer(callee), played);
    }

    /** Requests arrive in the order of these calls. */
    <T> CompletableFuture<T> call(RpcFrame.Kind kind, MessageLite request, Parser<T> parser) {
        return CompletableFuture.completedFuture(request)
                .thenComposeAsync(message -> client.call(kind, message, parser, false), loop);
    }

    @Override
    public void close() {
        loop.close();
    }
}
