package dev.rookery.example;

import dev.rookery.PRObject;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** A linked class with a diff, which covers its text but not its reference. */
final class Journal extends PRObject {
    String text = "";

    @Nullable
    Journal previous;

    @Override
    protected byte[] getDiff(PRObject older) {
        return text.substring(((Journal) older).text.length()).getBytes(StandardCharsets.UTF_8);
    }

    @Override
    protected void updateFromDiff(byte[] diff) {
        text += new String(diff, StandardCharsets.UTF_8);
    }
}
