package dev.rookery.internal.placement;

import dev.rookery.PartitioningOracle;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;

/**
 * What an oracle says about one key.
 *
 * @param slot {@link #NO_SLOT} if the oracle throws
 */
public record KeySlot(int slot, boolean isEverywhere) {
    public static final int NO_SLOT = -1;

    public static KeySlot of(PartitioningOracle oracle, String key) {
        boolean isEverywhere = false;
        try {
            isEverywhere = oracle.isEverywhere(key);
            return new KeySlot(Math.floorMod(oracle.slot(key), PartitioningOracle.SLOTS), isEverywhere);
        } catch (RuntimeException cannotPlace) {
            return new KeySlot(NO_SLOT, isEverywhere);
        }
    }

    public static KeySlot read(Decoder in) {
        int code = in.upTo(2 * PartitioningOracle.SLOTS + 1);
        return new KeySlot(code / 2 + NO_SLOT, code % 2 == 1);
    }

    public void write(Encoder out) {
        out.number(2L * (slot - NO_SLOT) + (isEverywhere ? 1 : 0));
    }

    /** A number that is equal for two keys only if no move of slots can part them. */
    public int place() {
        return isEverywhere ? PartitioningOracle.SLOTS : slot;
    }

    /** Where the key is put, to follow "puts the key". */
    public String describe() {
        return isEverywhere ? "everywhere" : slot == NO_SLOT ? "nowhere (it throws)" : "in slot " + slot;
    }
}
