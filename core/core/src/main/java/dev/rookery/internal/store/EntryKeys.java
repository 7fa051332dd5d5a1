package dev.rookery.internal.store;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The keys under which an {@link ObjectStore} keeps its entries. This is a stored format. A text is encoded so that
 * the order of the bytes is that of {@link String#compareTo}, and no character starts with a zero byte.
 */
final class EntryKeys {
    private static final byte LOCAL = 0;
    private static final byte COUNT = 1;
    private static final byte SLOT = 2;
    private static final byte TIMER = 3;
    /** The highest kind, so a scan of the objects has passed all other entries when it begins. */
    private static final byte OBJECT = 4;

    /** The entry that names the oracle with which all keys were checked. It is no part of the replicated state. */
    static final byte[] CHECKED_ORACLE = {LOCAL};

    static final byte[] SLOTS_END = {SLOT + 1};
    static final byte[] TIMERS_START = {TIMER};
    static final byte[] TIMERS_END = {TIMER + 1};
    static final byte[] OBJECTS_START = {OBJECT};
    static final byte[] OBJECTS_END = {OBJECT + 1};

    private static final int SLOT_PREFIX_BYTES = 1 + Short.BYTES;
    private static final int TIMER_PREFIX_BYTES = 1 + Long.BYTES;
    private static final int ESCAPE = 1;
    private static final int TWO_BYTES = 0x80;
    private static final int THREE_BYTES = 0xc0;
    private static final int FIRST_OF_THREE_BYTES = (THREE_BYTES - TWO_BYTES) << Byte.SIZE;

    private EntryKeys() {}

    /** The entry of an object, whose value is the object's encoding. */
    static byte[] object(String key, String name) {
        return make(OBJECT, 1, key, name);
    }

    /** The lowest entry key that is above all objects of this key. */
    static byte[] afterObjectsOf(String key) {
        byte[] end = object(key, "");
        end[end.length - 1]++;
        return end;
    }

    /** The entry that counts a key's named objects, if it has any. */
    static byte[] count(String key) {
        return make(COUNT, 1, key, "");
    }

    /** The empty entry that lists a key in the {@link SlotIndex}. */
    static byte[] inSlot(int slot, String key) {
        return ByteBuffer.wrap(make(SLOT, SLOT_PREFIX_BYTES, key, ""))
                .putShort(1, (short) slot)
                .array();
    }

    /** The empty entry that lists a timer by its time. */
    static byte[] timer(Timer.Due due) {
        return ByteBuffer.wrap(make(TIMER, TIMER_PREFIX_BYTES, due.key(), due.name()))
                .putLong(1, due.millis() ^ Long.MIN_VALUE)
                .array();
    }

    /** The lowest entry key that is above this one. */
    static byte[] successor(byte[] entry) {
        return Arrays.copyOf(entry, entry.length + 1);
    }

    /** The name in an object's entry, which starts at that index. */
    static String nameAt(byte[] object, int from) {
        return idAt(object, from).name();
    }

    static ObjectId idOf(byte[] object) {
        return idAt(object, 1);
    }

    static String keyInSlot(byte[] entry) {
        return idAt(entry, SLOT_PREFIX_BYTES).key();
    }

    static Timer.Due dueOf(byte[] timer) {
        ObjectId id = idAt(timer, TIMER_PREFIX_BYTES);
        return new Timer.Due(ByteBuffer.wrap(timer).getLong(1) ^ Long.MIN_VALUE, id.key(), id.name());
    }

    private static byte[] make(byte kind, int prefixBytes, String key, String name) {
        byte[] entry = new byte[prefixBytes + lengthOf(key) + 1 + lengthOf(name)];
        entry[0] = kind;
        write(name, entry, write(key, entry, prefixBytes) + 1);
        return entry;
    }

    private static int lengthOf(String text) {
        int length = text.length();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c <= ESCAPE || c >= TWO_BYTES) {
                length += c < FIRST_OF_THREE_BYTES ? 1 : 2;
            }
        }
        return length;
    }

    /** Returns the index after the text. */
    private static int write(String text, byte[] entry, int from) {
        int at = from;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c <= ESCAPE) {
                entry[at++] = ESCAPE;
            } else if (c >= FIRST_OF_THREE_BYTES) {
                entry[at++] = (byte) THREE_BYTES;
                entry[at++] = (byte) (c >> Byte.SIZE);
            } else if (c >= TWO_BYTES) {
                entry[at++] = (byte) (TWO_BYTES + (c >> Byte.SIZE));
            }
            entry[at++] = (byte) c;
        }
        return at;
    }

    private static ObjectId idAt(byte[] entry, int from) {
        char[] chars = new char[entry.length - from];
        int count = 0;
        int keyLength = 0;
        for (int at = from; at < entry.length; ) {
            int first = entry[at++] & 0xff;
            if (first == 0) {
                keyLength = count;
            } else if (first > ESCAPE && first < TWO_BYTES) {
                chars[count++] = (char) first;
            } else {
                int high = first == ESCAPE ? 0 : first == THREE_BYTES ? entry[at++] & 0xff : first - TWO_BYTES;
                chars[count++] = (char) (high << Byte.SIZE | (entry[at++] & 0xff));
            }
        }
        return new ObjectId(
                keyLength == 0 ? "" : new String(chars, 0, keyLength),
                count == keyLength ? "" : new String(chars, keyLength, count - keyLength));
    }
}
