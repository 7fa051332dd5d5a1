package dev.rookery.internal.bftsmart;

import bftsmart.communication.SystemMessage;
import bftsmart.communication.server.ServersCommunicationLayer;
import bftsmart.consensus.roles.Acceptor;

/** Fits the library's second vote, which crash mode never casts, to links that are authenticated already. */
privileged aspect ByzantineMode {
    /** The original adds a vector of HmacMD5s, and waits for every peer's key. Decisions are vouched for by f + 1 replicas instead. */
    void around(): execution(void Acceptor.insertProof(..)) {}

    /** It goes the way of the first vote. */
    void around(Acceptor acceptor, int[] peers, SystemMessage vote):
            withincode(void Acceptor.computeWrite(..)) && call(void ServersCommunicationLayer.send(..))
            && this(acceptor) && args(peers, vote, *) {
        acceptor.communication.send(peers, vote);
    }
}
