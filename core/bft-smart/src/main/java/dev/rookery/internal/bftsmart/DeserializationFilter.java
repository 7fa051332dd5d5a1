package dev.rookery.internal.bftsmart;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;

/** Opens the library's object streams, so that they yield only the classes of a leader change. */
final class DeserializationFilter {
    private static final String CLASSES = String.join(
            ";",
            "bftsmart.consensus.TimestampValuePair",
            "bftsmart.tom.leaderchange.CertifiedDecision",
            "bftsmart.tom.leaderchange.CollectData",
            "java.security.SignedObject",
            "java.util.HashSet",
            "java.util.Map$Entry",
            "!*");

    private DeserializationFilter() {}

    /** The input must be in memory: its size bounds the arrays that it may announce. */
    public static ObjectInputStream open(InputStream bytes) throws IOException {
        String limits = "maxdepth=8;maxarray=" + bytes.available() + ";";
        ObjectInputStream in = new ObjectInputStream(bytes);
        in.setObjectInputFilter(ObjectInputFilter.Config.createFilter(limits + CLASSES));
        return in;
    }
}
