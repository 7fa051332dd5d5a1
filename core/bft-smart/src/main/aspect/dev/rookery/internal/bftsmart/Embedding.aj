package dev.rookery.internal.bftsmart;

import bftsmart.communication.ServerCommunicationSystem;
import bftsmart.communication.client.CommunicationSystemServerSideFactory;
import bftsmart.communication.server.ServersCommunicationLayer;
import bftsmart.reconfiguration.util.RsaKeyLoader;
import bftsmart.reconfiguration.util.TOMConfiguration;
import bftsmart.statemanagement.StateManager;
import bftsmart.tom.core.DeliveryThread;
import bftsmart.tom.core.Synchronizer;
import bftsmart.tom.core.TOMLayer;
import bftsmart.tom.core.messages.TOMMessage;
import bftsmart.tom.leaderchange.RequestsTimer;
import bftsmart.tom.server.Recoverable;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.PrintStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.security.SignedObject;
import java.util.Timer;
import java.util.zip.CRC32C;
import org.slf4j.LoggerFactory;

/**
 * Reduces BFT-SMaRt to its consensus and its leader change, as plain objects that {@code ModSmart} calls from one
 * thread. They open no socket, start no thread, print nothing and queue nothing.
 */
aspect Embedding {
    // Sockets, threads and timers.

    Object around(): within(ServerCommunicationSystem)
            && (call(ServersCommunicationLayer.new(..)) || call(* CommunicationSystemServerSideFactory.*(..))) {
        return null;
    }

    Object around(): withincode(TOMLayer.new(..))
            && (call(* DeliveryThread.start()) || call(* Recoverable.getStateManager()) || call(* StateManager.init(..))) {
        return null;
    }

    Object around(): within(RequestsTimer) && call(Timer.new(..)) {
        return null;
    }

    void around(): execution(void RequestsTimer.startTimer())
            || execution(void RequestsTimer.setSTOP(..))
            || execution(void TOMLayer.decided(..)) {}

    // A value is one opaque entry, not a batch of clients' requests to be parsed, copied and remembered.

    TOMMessage[] around(): execution(* TOMLayer.checkProposedValue(..)) {
        return new TOMMessage[] {new TOMMessage()};
    }

    TOMMessage[] around(): execution(* Synchronizer.deserializeTOMMessages(..)) {
        return new TOMMessage[0];
    }

    byte[] around(): execution(* TOMLayer.createPropose(..)) {
        return new byte[0];
    }

    // Cryptography, which crash mode has no use for.

    Object around(): (withincode(TOMConfiguration.new(..)) && call(RsaKeyLoader+.new(..)))
            || (withincode(TOMLayer.new(..)) && call(* TOMConfiguration.getRSAPrivateKey())) {
        return null;
    }

    /**
     * An instance has one value per regency, so agreement does not depend on the digest, and MD5 would be wasted. In
     * Byzantine mode, the value is already a SHA-256 hash.
     */
    byte[] around(TOMLayer tom, byte[] value): execution(* TOMLayer.computeHash(..)) && this(tom) && args(value) {
        if (tom.controller.getStaticConf().isBFT()) {
            return value;
        }
        CRC32C checksum = new CRC32C();
        checksum.update(value);
        return ByteBuffer.allocate(Integer.BYTES).putInt((int) checksum.getValue()).array();
    }

    SignedObject around(Serializable content): execution(* TOMLayer.sign(..)) && args(content) {
        return NoOpSignature.wrap(content);
    }

    boolean around(): execution(* TOMLayer.verifySignature(..)) {
        return true;
    }

    // Java serialization, which is left in the messages of a leader change.

    ObjectInputStream around(InputStream in) throws IOException:
            within(bftsmart..*) && call(ObjectInputStream.new(InputStream)) && args(in) {
        return DeserializationFilter.open(in);
    }

    /** A signed object would read its content with a stream of its own, past the allow-list. */
    Object around(SignedObject signed) throws IOException, ClassNotFoundException:
            within(bftsmart..*) && call(Object SignedObject.getObject()) && target(signed) {
        return DeserializationFilter.open(NoOpSignature.contentOf(signed)).readObject();
    }

    // Output.

    void around(Object line): within(bftsmart..*) && call(void PrintStream.print*(*)) && args(line) {
        LoggerFactory.getLogger("bftsmart").debug("{}", line);
    }

    /** The library prints an exception and continues in an undefined state. Stop instead. */
    void around(Throwable cause): within(bftsmart..*) && call(void Throwable+.printStackTrace(..)) && target(cause) {
        throw new IllegalStateException("BFT-SMaRt failed", cause);
    }

    void around(Throwable cause): within(bftsmart..*)
            && call(void java.util.logging.Logger.log(*, String, Throwable)) && args(*, *, cause) {
        throw new IllegalStateException("BFT-SMaRt failed", cause);
    }
}
