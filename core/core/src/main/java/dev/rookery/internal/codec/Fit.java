package dev.rookery.internal.codec;

import dev.rookery.internal.bytes.ByteSlice;
import org.jspecify.annotations.Nullable;

/**
 * Whether an encoding fits another release.
 *
 * @param bytes what that release is to store, if it fits
 * @param whyNot null if it fits
 */
public record Fit(ByteSlice bytes, @Nullable String whyNot) {
    public static Fit as(ByteSlice bytes) {
        return new Fit(bytes, null);
    }

    public static Fit not(String why) {
        return new Fit(ByteSlice.EMPTY, why);
    }
}
