package dev.rookery.apps.chirper;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.apps.RandomKeys;
import dev.rookery.internal.apps.Require;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.random.RandomGenerator;

/** Who follows whom, among users numbered from 0. Immutable. */
public final class SocialGraph {
    /** What a line {@code a b} of an edge list means. */
    public enum Edges {
        /** {@code a} follows {@code b}. */
        DIRECTED,
        /** Each follows the other. */
        UNDIRECTED
    }

    /** The neighbours of user {@code u} are {@code others[starts[u]]} up to {@code others[starts[u + 1]]}, ascending. */
    private static final class Lists {
        private final int[] starts;
        private final int[] others;

        /** Takes sorted pairs, by their index. */
        Lists(int users, int pairs, IntUnaryOperator owner, IntUnaryOperator other) {
            starts = new int[users + 1];
            others = new int[pairs];
            for (int pair = 0; pair < pairs; pair++) {
                starts[owner.applyAsInt(pair) + 1]++;
            }
            Arrays.parallelPrefix(starts, Integer::sum);
            int[] next = starts.clone();
            for (int pair = 0; pair < pairs; pair++) {
                others[next[owner.applyAsInt(pair)]++] = other.applyAsInt(pair);
            }
        }

        int[] of(int user) {
            Objects.checkIndex(user, starts.length - 1);
            return Arrays.copyOfRange(others, starts[user], starts[user + 1]);
        }
    }

    private final Lists followers;
    private final Lists followees;

    /** Takes ownership of the pairs. In each pair, the first user follows the second. */
    SocialGraph(int users, Pairs pairs, Edges edges) {
        if (edges == Edges.UNDIRECTED) {
            for (int pair = pairs.size() - 1; pair >= 0; pair--) {
                pairs.add(/* first= */ pairs.second(pair), /* second= */ pairs.first(pair));
            }
        }
        pairs.normalize();
        followees = new Lists(users, pairs.size(), pairs::first, pairs::second);
        followers = new Lists(users, pairs.size(), pairs::second, pairs::first);
    }

    /**
     * Generates a graph of friends, who follow each other, in communities of equal size. Users are assigned to
     * communities at random, so a user's number does not reveal the community.
     *
     * @param friends how many a user has on average; at most half a community
     * @param leavingShare the share of friendships that are between two communities, from 0 to 1
     */
    public static SocialGraph generate(int users, int communities, int friends, double leavingShare, long seed) {
        Require.that(communities >= 1 && users >= communities, "A graph needs a community, and a user in each.");
        Require.that(
                friends >= 1 && friends <= users / communities / 2,
                "A user's friends must number from 1 to half a community, which has " + users / communities
                        + " users.");
        Require.that(leavingShare >= 0 && leavingShare <= 1, "A share must be between 0 and 1.");
        Require.that(communities > 1 || leavingShare == 0, "No friendship can leave the only community.");
        long friendships = (long) users * friends / 2;
        Require.that(friendships <= Pairs.MAX_SIZE, "A graph has at most " + Pairs.MAX_SIZE + " edges.");

        RandomGenerator random = new SplittableRandom(seed);
        // The user at index p is in community p % communities.
        int[] shuffled = RandomKeys.permutation(users, random);
        IntUnaryOperator inside = position -> {
            int community = position % communities;
            return community + communities * random.nextInt((users - community + communities - 1) / communities);
        };
        IntUnaryOperator outside = position -> random.ints(0, users)
                .filter(other -> other % communities != position % communities)
                .findFirst()
                .orElseThrow();
        Pairs pairs = new Pairs();
        befriend(pairs, friendships - Math.round(friendships * leavingShare), shuffled, inside, random);
        befriend(pairs, friendships, shuffled, outside, random);
        return new SocialGraph(users, pairs, Edges.UNDIRECTED);
    }

    /**
     * Reads an edge list as SNAP publishes them: two ids a line, and comments after {@code #}. A file named {@code .gz} is
     * unpacked. Users are numbered in the order of their ids. Repeated edges, and those from a user to itself, are dropped.
     *
     * @throws IllegalArgumentException if the file is not such a list, with the line and the cause
     * @throws java.io.UncheckedIOException if it cannot be read
     */
    public static SocialGraph load(Path file, Edges edges) {
        return EdgeList.read(file, requireNonNull(edges, "edges"));
    }

    /** Builds a graph from each user's followers. */
    public static SocialGraph of(int users, IntFunction<int[]> followers) {
        Require.that(users >= 1, "A graph needs a user.");
        Pairs pairs = new Pairs();
        for (int user = 0; user < users; user++) {
            for (int follower : followers.apply(user)) {
                Require.that(
                        follower >= 0 && follower < users && follower != user,
                        "A follower must be another of the users.");
                Require.that(pairs.size() < Pairs.MAX_SIZE, "A graph has at most " + Pairs.MAX_SIZE + " edges.");
                pairs.add(follower, user);
            }
        }
        return new SocialGraph(users, pairs, Edges.DIRECTED);
    }

    public int users() {
        return followers.starts.length - 1;
    }

    /** How many follows there are. A friendship is two. */
    public int follows() {
        return followers.others.length;
    }

    /** Those who follow the user, in ascending order, as a new array. */
    public int[] followers(int user) {
        return followers.of(user);
    }

    /** Those whom the user follows, in ascending order, as a new array. */
    public int[] followees(int user) {
        return followees.of(user);
    }

    /** Draws friendships until there are {@code total} different ones. */
    private static void befriend(
            Pairs pairs, long total, int[] shuffled, IntUnaryOperator partner, RandomGenerator random) {
        while (pairs.size() < total) {
            int position = random.nextInt(shuffled.length);
            int one = shuffled[position];
            int other = shuffled[partner.applyAsInt(position)];
            if (one != other) {
                pairs.add(Math.min(one, other), Math.max(one, other));
            }
            if (pairs.size() == total) {
                pairs.normalize();
            }
        }
    }
}
