package dev.rookery.internal.placement;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.scheduling.Footprint;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;

/**
 * What the oracle of a command's first leader said about the command's keys. Every replica of every destination routes
 * the command by these slots, so that the routing follows from the log and not from the replica's code.
 *
 * @param encoded a {@link KeySlot} for each of the first {@link #MAX_LISTED} keys, and a hash for any further keys
 */
public record CommandSlots(ByteSlice encoded) {
    /** For a command without keys, and where the log has no slots: in the first release, and in Byzantine mode. */
    public static final CommandSlots NONE = new CommandSlots(ByteSlice.EMPTY);

    /** So that the slots add little to the largest entry and the largest frame. */
    public static final int MAX_LISTED = 16_384;

    public static CommandSlots of(Envelope command, Placement placement) {
        List<String> keys = keysOf(command);
        int listed = Math.min(keys.size(), MAX_LISTED);
        Encoder out = new Encoder(2 * listed + Long.BYTES + 2);
        for (int i = 0; i < listed; i++) {
            placement.keySlot(keys.get(i)).write(out);
        }
        if (keys.size() > listed) {
            out.number(hashOfUnlisted(keys, placement));
        }
        return new CommandSlots(out.done());
    }

    /** The keys of the footprint, or those that a placement change moves one by one. */
    public static List<String> keysOf(Envelope command) {
        if (command.system() == SystemCommand.Placement.CHANGE) {
            try {
                return PlacementChange.of(command) instanceof PlacementChange.Move move
                        ? List.copyOf(move.keys().keySet())
                        : List.of();
            } catch (MalformedException refusedByTheRouter) {
                return List.of();
            }
        }
        Footprint footprint = command.footprint();
        return new AbstractList<>() {
            @Override
            public String get(int index) {
                return footprint.key(index);
            }

            @Override
            public int size() {
                return footprint.keyCount();
            }
        };
    }

    public boolean isEmpty() {
        return encoded.length() == 0;
    }

    /** The slots of the first keys, of a command that has this many keys. */
    public List<KeySlot> listed(int keyCount) {
        int count = Math.min(keyCount, MAX_LISTED);
        List<KeySlot> slots = new ArrayList<>(count);
        for (Decoder in = new Decoder(encoded); slots.size() < count; ) {
            slots.add(KeySlot.read(in));
        }
        return slots;
    }

    /**
     * The index of the first key that the placement's oracle puts elsewhere, or -1. It is {@link #MAX_LISTED} for any
     * key that is not listed.
     */
    public int firstConflict(List<String> keys, Placement placement) {
        Decoder in = new Decoder(encoded);
        for (int i = 0; i < Math.min(keys.size(), MAX_LISTED); i++) {
            if (!placement.agrees(keys.get(i), KeySlot.read(in))) {
                return i;
            }
        }
        return agreesOnUnlisted(keys, placement) ? -1 : MAX_LISTED;
    }

    public boolean agreesOnUnlisted(List<String> keys, Placement placement) {
        if (keys.size() <= MAX_LISTED) {
            return true;
        }
        Decoder in = new Decoder(encoded);
        for (int i = 0; i < MAX_LISTED; i++) {
            KeySlot.read(in);
        }
        return in.number() == hashOfUnlisted(keys, placement);
    }

    private static long hashOfUnlisted(List<String> keys, Placement placement) {
        long hash = 0;
        for (String key : keys.subList(MAX_LISTED, keys.size())) {
            hash = Hashes.of(hash, placement.keySlot(key).place());
        }
        return hash;
    }
}
