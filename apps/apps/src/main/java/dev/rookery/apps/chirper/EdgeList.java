package dev.rookery.apps.chirper;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.internal.apps.Require;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** Reads the edge lists of the Stanford Network Analysis Project (SNAP). */
final class EdgeList {
    private static final int MAX_LINE_LENGTH = 200;
    private static final int MAX_QUOTED_LENGTH = 30;
    private static final Pattern SEPARATOR = Pattern.compile("\\h*,\\h*|\\h+");
    private static final Pattern ID = Pattern.compile("-?[0-9]+");

    /** A row that starts with a spreadsheet's error value, such as {@code #N/A,2}, and so only looks like a comment. */
    private static final Pattern ERROR_ROW = Pattern.compile(
            "#(\\p{Lu}+/[\\p{Lu}0]!?|[¡¿]?[\\p{Lu}_.]{3,}[!?]|NV|##+(?=[\\t,]\\d))([\\h,]+([-#\\d].*)?)?");

    private final Path file;
    /** Numbers the ids in order of appearance. Some published ids do not fit in a {@code long}. */
    private final Map<BigInteger, Integer> seen = new HashMap<>();

    private final Pairs pairs = new Pairs();
    private long line = 1;
    private int edgeLines;

    private EdgeList(Path file) {
        this.file = file;
    }

    static SocialGraph read(Path file, SocialGraph.Edges edges) {
        EdgeList list = new EdgeList(file);
        boolean packed = file.toString().toLowerCase(Locale.ROOT).endsWith(".gz");
        try (InputStream bytes = Files.newInputStream(file);
                Reader in =
                        new BufferedReader(new InputStreamReader(packed ? new GZIPInputStream(bytes) : bytes, UTF_8))) {
            list.readLines(in);
        } catch (NoSuchFileException e) {
            throw new UncheckedIOException(file + ": There is no such file.", e);
        } catch (AccessDeniedException e) {
            throw new UncheckedIOException(file + ": There is no permission to read it.", e);
        } catch (IOException e) {
            throw new UncheckedIOException(
                    file + ": It cannot be " + (packed ? "unpacked" : "read") + " ("
                            + Objects.requireNonNullElse(e.getMessage(), "it ends early") + ").",
                    e);
        }
        return list.graph(edges);
    }

    /** Reads by character, because {@code readLine} would buffer a line of any length. */
    private void readLines(Reader in) throws IOException {
        StringBuilder text = new StringBuilder();
        boolean comment = false;
        for (int previous = 0, next = in.read(); next >= 0; previous = next, next = in.read()) {
            if (next == '\r' || next == '\n') {
                take(text.toString().strip());
                text.setLength(0);
                comment = false;
                line += previous == '\r' && next == '\n' ? 0 : 1;
            } else if (next == 0) {
                throw refusal("This is not UTF-8 text; save it as such, or name it .gz if it is gzipped.");
            } else if (text.length() < MAX_LINE_LENGTH) {
                comment |= next == '#';
                if (next != '\uFEFF') {
                    text.append((char) next);
                }
            } else if (!comment && next != '#') {
                throw refusal("It is longer than " + MAX_LINE_LENGTH + " characters; give one edge a line.");
            } else {
                comment = true;
            }
        }
        take(text.toString().strip());
    }

    private void take(String row) {
        int comment = ERROR_ROW.matcher(row).matches() ? -1 : row.indexOf('#');
        String text = comment < 0 ? row : row.substring(0, comment).strip();
        if (text.isEmpty()) {
            return;
        }
        String[] ids = SEPARATOR.split(text, -1);
        for (String id : ids) {
            if (!ID.matcher(id).matches()) {
                throw refusal(quote(id)
                        + " is not a whole number; give two ids a line, and start any other line with \"# \".");
            }
        }
        if (ids.length != 2) {
            throw refusal("An edge is two ids, but this line has " + ids.length + ".");
        }
        if (++edgeLines > Pairs.MAX_SIZE) {
            throw refusal("A graph has at most " + Pairs.MAX_SIZE + " edges.");
        }
        int from = number(ids[0]);
        int to = number(ids[1]);
        if (from != to) {
            pairs.add(from, to);
        }
    }

    private int number(String id) {
        return seen.computeIfAbsent(new BigInteger(id), unused -> seen.size());
    }

    private SocialGraph graph(SocialGraph.Edges edges) {
        Require.that(pairs.size() > 0, file + ": There is no edge between two users; give two ids a line.");
        int[] users = new int[seen.size()];
        int user = 0;
        for (int number : new TreeMap<>(seen).values()) {
            users[number] = user++;
        }
        Pairs follows = new Pairs();
        for (int pair = 0; pair < pairs.size(); pair++) {
            follows.add(users[pairs.first(pair)], users[pairs.second(pair)]);
        }
        return new SocialGraph(users.length, follows, edges);
    }

    private IllegalArgumentException refusal(String cause) {
        return new IllegalArgumentException(file + ", line " + line + ": " + cause);
    }

    private static String quote(String text) {
        String start = text.length() > MAX_QUOTED_LENGTH ? text.substring(0, MAX_QUOTED_LENGTH) + "..." : text;
        return '"' + start.replaceAll("\\p{C}", "?") + '"';
    }
}
