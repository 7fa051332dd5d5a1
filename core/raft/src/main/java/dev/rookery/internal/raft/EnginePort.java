package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.Credentials;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.ratis.grpc.server.GrpcServices;
import org.apache.ratis.grpc.server.GrpcServicesImpl;
import org.apache.ratis.server.RaftServer;
import org.jspecify.annotations.Nullable;

/** Makes the gRPC server of a replica's engine port, and its channels to the peers. */
final class EnginePort {
    /**
     * It gets a stack trace for each connection that fails, and a peer that is set up wrongly tries many times a second.
     * That peer reports the cause. The JDK keeps a level only while its logger is held.
     */
    private static final Logger FAILED_CONNECTIONS =
            Logger.getLogger("org.apache.ratis.thirdparty.io.grpc.netty.NettyServerTransport.connections");

    private EnginePort() {}

    /** Without credentials, in plain text. */
    static GrpcServices services(@Nullable Credentials credentials, RaftServer server) {
        if (FAILED_CONNECTIONS.getLevel() == null) {
            FAILED_CONNECTIONS.setLevel(Level.WARNING);
        }
        GrpcServicesImpl.Builder services =
                GrpcServicesImpl.newBuilder().setServer(server).setCustomizer(null);
        if (credentials != null) {
            services.setServerSslContextForServer(GrpcTls.server(credentials))
                    .setServerSslContextForClient(GrpcTls.client(credentials));
        }
        return services.build();
    }
}
