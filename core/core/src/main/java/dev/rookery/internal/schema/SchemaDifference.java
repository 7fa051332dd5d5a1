package dev.rookery.internal.schema;

/** A way in which code may not read what a stored schema describes. The sentence says how to change the code. */
record SchemaDifference(Severity severity, String sentence) {
    enum Severity {
        /** A rename, a removal or a new type that the code does not declare. */
        UNDECLARED,
        /** The code no longer reads something that it may give up once nothing stored needs it. */
        RETIRED,
        /** Only decoding the stored values can tell whether the code reads them. */
        OPAQUE,
        /** As {@link #OPAQUE}, for a user's codec whose class has changed. */
        CHANGED_CODEC,
        /** A constructor may reject the missing value of a new field. It would do so for all values, so a few will show it. */
        SAMPLED
    }
}
