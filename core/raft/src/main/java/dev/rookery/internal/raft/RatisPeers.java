package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.Member;
import java.util.HexFormat;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;

/**
 * Converts between members and Ratis's peers. The log stores the peers' ids and addresses, so their format is fixed.
 */
final class RatisPeers {
    private RatisPeers() {}

    static RaftPeer peer(Member member) {
        String host = member.host().contains(":") && !member.host().startsWith("[")
                ? "[" + member.host() + "]"
                : member.host();
        return RaftPeer.newBuilder()
                .setId(member.replica() + "-" + HexFormat.of().toHexDigits(member.incarnation()))
                .setAddress(HostResolver.targetOf(host + ":" + member.enginePort()))
                .setClientAddress(host + ":" + member.port())
                .build();
    }

    static Member member(RaftPeer peer) {
        String id = peer.getId().toString();
        String address = HostResolver.addressOf(peer.getAddress());
        return new Member(
                replica(peer.getId()),
                HexFormat.fromHexDigitsToLong(id.substring(id.indexOf('-') + 1)),
                address.substring(0, address.lastIndexOf(':')).replaceAll("[\\[\\]]", ""),
                port(peer.getClientAddress()),
                port(address));
    }

    static int replica(RaftPeerId id) {
        String text = id.toString();
        return Integer.parseInt(text.substring(0, text.indexOf('-')));
    }

    private static int port(String address) {
        return Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
    }
}
