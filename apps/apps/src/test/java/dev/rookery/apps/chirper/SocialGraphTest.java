package dev.rookery.apps.chirper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.apps.chirper.SocialGraph.Edges;
import dev.rookery.internal.apps.RandomKeys;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SocialGraphTest {
    @TempDir
    Path directory;

    @Test
    void aGeneratedGraphHasItsShareOfFriendshipsBetweenCommunitiesThatNumbersDoNotShow() {
        SocialGraph graph = SocialGraph.generate(1002, 4, 20, 0.1, 7);
        int[] dealt = RandomKeys.permutation(1002, new SplittableRandom(7));
        int[] communities = new int[1002];
        IntStream.range(0, 1002).forEach(place -> communities[dealt[place]] = place % 4);

        assertThat(graph.follows()).isEqualTo(1002 * 20);
        assertThat(lists(graph)).isEqualTo(lists(SocialGraph.generate(1002, 4, 20, 0.1, 7)));
        assertThat(graph.followers(5)).isSorted().isEqualTo(graph.followees(5));
        assertThat(cutShare(graph, user -> communities[user])).isEqualTo(0.1);
        assertThat(cutShare(graph, user -> user % 4)).isBetween(0.72, 0.78);
        assertThat(cutShare(graph, user -> user / 251)).isBetween(0.72, 0.78);
        assertThat(cutShare(graph, user -> RandomKeys.shard(Chirper.key(user), 4)))
                .isBetween(0.72, 0.78);
    }

    @Test
    void aGraphThatCannotExistIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> SocialGraph.generate(10, 2, 3, 0, 1));
        assertThatIllegalArgumentException().isThrownBy(() -> SocialGraph.generate(10, 1, 3, 0.5, 1));
        assertThatIllegalArgumentException().isThrownBy(() -> SocialGraph.generate(10, 0, 3, 0, 1));
    }

    @Test
    void anEdgeListMayBeUntidyAndPacked() throws IOException {
        byte[] text = "\uFEFF# From\tTo\r\n116374117927631468606\t7\r\n\r\n 30  7 # again below\r\n30,7\n7 7\r7 30"
                .getBytes(UTF_8);
        Path plain = Files.write(directory.resolve("edges.txt"), text);
        Path packed = directory.resolve("edges.txt.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
            out.write(text);
        }

        assertThat(lists(SocialGraph.load(plain, Edges.DIRECTED))).isEqualTo("[1, 2][0][]");
        assertThat(lists(SocialGraph.load(packed, Edges.UNDIRECTED))).isEqualTo("[1, 2][0][0]");
    }

    @Test
    void aBadFileGetsItsLineAndTheCause() throws IOException {
        assertRefused("1 2\r\n# note\r\n3\r\n", "line 3: An edge is two ids, but this line has 1.");
        assertRefused("1,2\n#N/A,2\n", "line 2: \"#N/A\" is not a whole number");
        assertRefused("1 2 3", "line 1: An edge is two ids, but this line has 3.");
        assertRefused("from to\n1 2", "line 1: \"from\" is not a whole number");
        assertRefused("1 2\n" + "9".repeat(500), "line 2: It is longer than 200 characters");
        assertRefused("1\0 \0", "line 1: This is not UTF-8 text");
        assertRefused("# nothing\n4 4\n", "There is no edge");
        Path notPacked = Files.writeString(directory.resolve("edges.gz"), "1 2");
        assertThatThrownBy(() -> SocialGraph.load(notPacked, Edges.DIRECTED))
                .hasMessageContaining("cannot be unpacked");
    }

    private void assertRefused(String text, String words) throws IOException {
        Path file = Files.writeString(directory.resolve("bad.txt"), text);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SocialGraph.load(file, Edges.DIRECTED))
                .withMessageContaining(words);
    }

    private static String lists(SocialGraph graph) {
        return IntStream.range(0, graph.users())
                .mapToObj(user -> Arrays.toString(graph.followers(user)))
                .collect(Collectors.joining());
    }

    private static double cutShare(SocialGraph graph, IntUnaryOperator part) {
        long cut = IntStream.range(0, graph.users())
                .flatMap(user -> IntStream.of(graph.followers(user))
                        .filter(follower -> part.applyAsInt(follower) != part.applyAsInt(user)))
                .count();
        return (double) cut / graph.follows();
    }
}
