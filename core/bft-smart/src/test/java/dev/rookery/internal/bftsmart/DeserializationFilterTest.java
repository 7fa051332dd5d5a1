package dev.rookery.internal.bftsmart;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.internal.bftsmart.PeerMessage.StopData;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidClassException;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;

final class DeserializationFilterTest {
    @Test
    void aLeaderChangeRefusesAnUnlistedClass() throws IOException {
        assertRefused(new ArrayList<String>());
    }

    @Test
    void aLeaderChangeRefusesAnUnlistedClassInsideASignedObject() throws IOException {
        assertRefused(NoOpSignature.wrap(new ArrayList<String>()));
    }

    private static void assertRefused(Object collect) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeBoolean(false);
            out.writeObject(collect);
        }
        ModSmart leader = new ModSmart(1, 3, (peer, message) -> {});
        leader.receiveStop(2, 1);
        assertThatThrownBy(() -> leader.receive(2, new StopData(1, bytes.toByteArray())))
                .hasCauseInstanceOf(InvalidClassException.class);
    }

    @Test
    void anArrayLongerThanItsMessageIsNotAllocated() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeObject(new byte[0]);
        }
        byte[] message = bytes.toByteArray();
        ByteBuffer.wrap(message).putInt(message.length - Integer.BYTES, 1 << 30);
        assertThatThrownBy(() -> DeserializationFilter.open(new ByteArrayInputStream(message))
                        .readObject())
                .isInstanceOf(InvalidClassException.class);
    }
}
