package dev.rookery.internal.codec;

/** The first bytes of CBOR's items (RFC 8949, section 3), and the tags and limits of Rookery's encoding. */
final class Cbor {
    /** Low enough that encoding and decoding never overflow a thread's stack. */
    static final int MAX_DEPTH = 200;

    /**
     * The longest number in a command, in bytes or in digits. Converting between the two takes quadratic time. Results
     * and state have no such limit, since whatever a handler computed must decode.
     */
    static final int MAX_NUMBER_LENGTH = 10_000;

    static final int TYPE_BITS = 0xe0;
    static final int UNSIGNED = 0x00;
    static final int NEGATIVE = 0x20;
    static final int BYTES = 0x40;
    static final int TEXT = 0x60;
    static final int ARRAY = 0x80;
    static final int MAP = 0xa0;
    static final int TAG = 0xc0;

    /**
     * Smaller numbers fit in an item's first byte. This value and the next three mean that 1, 2, 4 or 8 bytes follow.
     */
    static final int NUMBER_FOLLOWS = 24;

    /** Added to a type, for an item that ends with {@link #BREAK}. */
    static final int INDEFINITE = 31;

    static final int FALSE = 0xf4;
    static final int TRUE = 0xf5;
    static final int NULL = 0xf6;
    static final int UNDEFINED = 0xf7;
    static final int FLOAT = 0xfa;
    static final int DOUBLE = 0xfb;
    static final int BREAK = 0xff;

    static final int POSITIVE_BIGNUM_TAG = 2;
    static final int NEGATIVE_BIGNUM_TAG = 3;
    static final int DECIMAL_TAG = 4;

    /** Lets later items refer to earlier strings, so that a small command could decode to gigabytes. */
    static final int STRING_REFERENCES_TAG = 256;

    /** The first of four tags that only the first release wrote. See {@link ImmutableTags}. */
    static final int FIRST_IMMUTABLE_TAG = 0x7200;

    /** See {@link MigratingCodec}. The first release wrote neither this tag nor any higher one. */
    static final int PLAIN_FIELDS_TAG = 0x7204;

    /** Plus the version of a class. See {@link VersionedCodec}. */
    static final int VERSION_TAGS = 0x7300;

    private Cbor() {}
}
