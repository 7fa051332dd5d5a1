package dev.rookery.apps.tpcc;

import dev.rookery.internal.apps.RandomKeys;
import java.util.List;
import java.util.Random;

/**
 * The specification's random values (clauses 2.1.6 and 4.3.2). Handlers use it, so it calls only those methods of {@link
 * Random} whose results are the same on every JVM.
 */
final class TpccRandom {
    static final String ORIGINAL = "ORIGINAL";

    private static final String ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    private static final List<String> SYLLABLES =
            List.of("BAR", "OUGHT", "ABLE", "PRI", "PRES", "ESE", "ANTI", "CALLY", "ATION", "EING");

    // The constants C of NURand. Those for last names must be 65 to 119 apart, but neither 96 nor 112.
    private static final int LOADED_NAME_SHIFT = 100;
    private static final int ASKED_NAME_SHIFT = 180;
    private static final int CUSTOMER_SHIFT = 500;
    private static final int ITEM_SHIFT = 4000;

    private final Random random;

    TpccRandom(long seed) {
        // Random's first draws follow its seed closely.
        long stirred = seed * 0x9E3779B97F4A7C15L;
        random = new Random(stirred ^ (stirred >>> 32));
    }

    static String lastName(int number) {
        return SYLLABLES.get(number / 100) + SYLLABLES.get(number / 10 % 10) + SYLLABLES.get(number % 10);
    }

    /** Both ends included. */
    int between(int least, int most) {
        return least + random.nextInt(most - least + 1);
    }

    boolean percent(int share) {
        return random.nextInt(100) < share;
    }

    int customer(Scale scale) {
        return nonUniform(1023, CUSTOMER_SHIFT, 1, scale.customers());
    }

    int item(Scale scale) {
        return nonUniform(8191, ITEM_SHIFT, 1, scale.items());
    }

    String loadedLastName(Scale scale) {
        return lastName(nonUniform(255, LOADED_NAME_SHIFT, 0, scale.lastNames() - 1));
    }

    String askedLastName(Scale scale) {
        return lastName(nonUniform(255, ASKED_NAME_SHIFT, 0, scale.lastNames() - 1));
    }

    String text(int shortest, int longest) {
        return drawn(ALPHABET, between(shortest, longest));
    }

    String digits(int length) {
        return drawn("0123456789", length);
    }

    /** Two lines of street, city, state and zip code. */
    String address() {
        return String.join(", ", text(10, 20), text(10, 20), text(10, 20), text(2, 2), digits(4) + "11111");
    }

    /** The data of an item or of its stock, of which a tenth is marked as original. */
    String description() {
        StringBuilder text = new StringBuilder(text(26, 50));
        if (percent(10)) {
            int start = between(0, text.length() - ORIGINAL.length());
            text.replace(start, start + ORIGINAL.length(), ORIGINAL);
        }
        return text.toString();
    }

    /** The numbers from 0 up to {@code size}, shuffled. */
    int[] permutation(int size) {
        return RandomKeys.permutation(size, random);
    }

    /** NURand(A, x, y). */
    private int nonUniform(int mask, int shift, int least, int most) {
        return ((between(0, mask) | between(least, most)) + shift) % (most - least + 1) + least;
    }

    private String drawn(String alphabet, int length) {
        char[] text = new char[length];
        for (int index = 0; index < length; index++) {
            text[index] = alphabet.charAt(random.nextInt(alphabet.length()));
        }
        return new String(text);
    }
}
