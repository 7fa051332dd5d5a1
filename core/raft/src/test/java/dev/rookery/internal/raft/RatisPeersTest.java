package dev.rookery.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.consensus.Member;
import org.apache.ratis.protocol.RaftPeer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RatisPeersTest {
    /** The second column is the address as the first release logged it. */
    @ParameterizedTest
    @CsvSource({
        "10.0.0.1,       10.0.0.1:7401",
        "::1,            [::1]:7401",
        "Node-1.Shop.,   Node-1.Shop.:7401",
        "shop_node_1,    rookery-host:///shop_node_1:7401",
        "shop.1.4f2a,    rookery-host:///shop.1.4f2a:7401",
        "dns,            rookery-host:///dns:7401",
        "UNIX,           rookery-host:///UNIX:7401"
    })
    void everyHostComesBackFromTheLogAsItWas(String host, String address) {
        Member member = new Member(2, 99, host, 7400, 7401);

        RaftPeer peer = RatisPeers.peer(member);

        assertThat(RatisPeers.member(
                        RaftPeer.newBuilder(peer).setAddress(address).build()))
                .isEqualTo(member);
        assertThat(RatisPeers.member(peer)).isEqualTo(member);
    }
}
