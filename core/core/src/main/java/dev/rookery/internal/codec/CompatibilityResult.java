package dev.rookery.internal.codec;

import dev.rookery.internal.bytes.ByteSlice;
import org.jspecify.annotations.Nullable;

/**
 * Whether an encoding fits another release.
 *
 * @param bytes what that release is to store, if it fits
 * @param whyNot null if it fits
 */
public record CompatibilityResult(ByteSlice bytes, @Nullable String whyNot) {
    public static CompatibilityResult as(ByteSlice bytes) {
        return new CompatibilityResult(bytes, null);
    }

    public static CompatibilityResult not(String why) {
        return new CompatibilityResult(ByteSlice.EMPTY, why);
    }
}
