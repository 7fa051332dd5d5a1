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
     * This logger gets a stack trace for each connection that fails, and a misconfigured peer retries many times a
     * second. That peer reports the cause itself. The JDK keeps a logger's level only while the logger is referenced.
     */
    private static final Logger FAILED_CONNECTIONS =
            Logger.getLogger("org.apache.ratis.thirdparty.io.grpc.netty.NettyServerTransport.connections");

    private EnginePort() {}

    /** Uses TLS, or plain text if the credentials are null. */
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
