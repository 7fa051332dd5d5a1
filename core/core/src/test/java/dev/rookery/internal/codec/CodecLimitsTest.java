package dev.rookery.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.dataformat.cbor.CBORGenerator;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import dev.rookery.Command;
import dev.rookery.internal.bytes.ByteSlice;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands that would cost far more than their size. */
class CodecLimitsTest {
    record Order(
            List<String> texts,
            BigInteger number,
            BigDecimal decimal,
            Instant time,
            SortedMap<BigInteger, Long> byNumber,
            Map<String, Long> byName)
            implements Command<BigInteger> {}

    private static final CommandType ORDERS = CommandType.of(Order.class);
    private static final BigInteger HUGE = BigInteger.ONE.shiftLeft(Byte.SIZE * Cbor.MAX_NUMBER_LENGTH);

    @Test
    void aStringCannotBeRepeatedByReference() throws IOException {
        byte[] bytes = CBORMapper.builder()
                .enable(CBORGenerator.Feature.STRINGREF)
                .build()
                .writeValueAsBytes(Map.of("texts", Collections.nCopies(1000, "x".repeat(1000))));

        assertThat(bytes).hasSizeLessThan(5000);
        assertThatThrownBy(() -> ORDERS.command().decode(ByteSlice.of(bytes)))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("references to strings");
    }

    @Test
    void aCommandsNumberIsLimitedInEachOfItsForms() {
        String digits = "1".repeat(Cbor.MAX_NUMBER_LENGTH + 1);

        for (Object fields : List.of(
                Map.of("number", HUGE),
                Map.of("number", digits),
                Map.of("decimal", new BigDecimal(HUGE, 1)),
                Map.of("byNumber", Map.of(digits, 1)))) {
            assertThatThrownBy(() -> decode(fields)).hasMessageContaining("a number in it takes over 10000 bytes");
        }
        assertThatThrownBy(() -> decode(Map.of("number", new BigDecimal("1e99999"))))
                .isInstanceOf(CodecException.class);
    }

    @Test
    void aTimeWithAHugeExponentIsRefused() {
        for (String seconds : List.of("1e999999999", "1e-999999999")) {
            assertThatThrownBy(() -> decode(Map.of("time", new BigDecimal(seconds))))
                    .hasMessage("Order cannot be decoded: Order.time holds a time that is out of its type's range.");
        }
    }

    @Test
    void aLengthBeyondTheInputIsRefusedBeforeAnythingIsAllocated() {
        ByteSlice bytes = ByteSlice.of(HexFormat.of().parseHex("bf6574657874739a7fffffff"));

        assertThatThrownBy(() -> ORDERS.command().decode(bytes))
                .hasMessage("Order cannot be decoded: it ends too early.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "f6", "a0a0", "bf6161", "61ff", "ff", "c2", "d90100a0", "1c"})
    void bytesThatAreNotOneValueAreNotWellFormed(String hex) {
        assertThat(TypeCodec.isWellFormed(ByteSlice.of(HexFormat.of().parseHex(hex))))
                .isFalse();
        assertThat(TypeCodec.isWellFormed(ORDERS.result().encode(BigInteger.TEN)))
                .isTrue();
    }

    @Test
    void whatAHandlerComputesIsNot() {
        assertThat(ORDERS.result().decode(ORDERS.result().encode(HUGE))).isEqualTo(HUGE);
    }

    @Test
    void aMapsKeysAreNotKeptAfterItsCommand() throws IOException {
        WeakReference<String> key = new WeakReference<>(decode(Map.of("byName", Map.of("k".repeat(1000), 1)))
                .byName()
                .keySet()
                .iterator()
                .next());

        await().until(() -> {
            System.gc();
            return key.get() == null;
        });
    }

    private static Order decode(Object fields) throws IOException {
        return (Order) ORDERS.command().decode(ByteSlice.of(new CBORMapper().writeValueAsBytes(fields)));
    }
}
