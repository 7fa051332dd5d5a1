package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.Member;
import java.util.HexFormat;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.util.ProtoUtils;

/**
 * Converts between members and Ratis's peers. The log stores the peers' ids and addresses, so their format is fixed.
 */
final class RatisPeers {
    /** The first release stored this before a host name that is not valid in a URI. */
    private static final String HOST_SCHEME = "rookery-host:///";

    private RatisPeers() {}

    static RaftPeerId id(int replica, long incarnation) {
        return RaftPeerId.valueOf(replica + "-" + HexFormat.of().toHexDigits(incarnation));
    }

    /** The head of a request from one member to another. */
    static RaftRpcRequestProto header(RaftGroupMemberId from, RaftPeerId to) {
        return RaftRpcRequestProto.newBuilder()
                .setRequestorId(from.getPeerId().toByteString())
                .setReplyId(to.toByteString())
                .setRaftGroupId(ProtoUtils.toRaftGroupIdProtoBuilder(from.getGroupId()))
                .build();
    }

    static RaftPeer peer(Member member) {
        String host = member.host().contains(":") && !member.host().startsWith("[")
                ? "[" + member.host() + "]"
                : member.host();
        return RaftPeer.newBuilder()
                .setId(id(member.replica(), member.incarnation()))
                .setAddress(host + ":" + member.enginePort())
                .setClientAddress(host + ":" + member.port())
                .build();
    }

    static Member member(RaftPeer peer) {
        String address = peer.getAddress().replace(HOST_SCHEME, "");
        return new Member(
                replica(peer.getId()),
                incarnation(peer.getId()),
                address.substring(0, address.lastIndexOf(':')).replaceAll("[\\[\\]]", ""),
                port(peer.getClientAddress()),
                port(address));
    }

    static int replica(RaftPeerId id) {
        String text = id.toString();
        return Integer.parseInt(text.substring(0, text.indexOf('-')));
    }

    static long incarnation(RaftPeerId id) {
        String text = id.toString();
        return HexFormat.fromHexDigitsToLong(text.substring(text.indexOf('-') + 1));
    }

    private static int port(String address) {
        return Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
    }
}
