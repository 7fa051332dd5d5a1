package dev.rookery.internal.raft;

import org.apache.ratis.conf.Parameters;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;

/** Plugs the engine's transport and appenders into Ratis, which instantiates this class by its name. */
public final class RaftRpcType implements RpcType {
    private static final String FACTORY = "rookery.factory";

    interface Appenders {
        LogAppender create(RaftServer.Division server, LeaderState leader, FollowerInfo follower);
    }

    private record Factory(RaftTransport transport, Appenders appenders) implements ServerFactory {
        @Override
        public RaftServerRpc newRaftServerRpc(RaftServer server) {
            return transport;
        }

        @Override
        public LogAppender newLogAppender(RaftServer.Division server, LeaderState leader, FollowerInfo follower) {
            return appenders.create(server, leader, follower);
        }

        @Override
        public RpcType getRpcType() {
            return transport.getRpcType();
        }
    }

    static Parameters parameters(RaftTransport transport, Appenders appenders) {
        Parameters parameters = new Parameters();
        parameters.put(FACTORY, new Factory(transport, appenders), Factory.class);
        return parameters;
    }

    @Override
    public String name() {
        return RaftRpcType.class.getName();
    }

    @Override
    public RpcFactory newFactory(Parameters parameters) {
        return parameters.getNonNull(FACTORY, Factory.class);
    }
}
