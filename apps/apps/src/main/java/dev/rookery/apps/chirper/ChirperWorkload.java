package dev.rookery.apps.chirper;

import dev.rookery.Command;
import dev.rookery.internal.apps.RandomKeys;
import dev.rookery.internal.apps.Require;
import dev.rookery.testkit.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads of timelines and posts on a graph, as in DynaStar's evaluation (section VI-C). Each of the workload's users is a
 * connection, which acts for a user of the graph that it draws anew for each command.
 */
public final class ChirperWorkload implements Workload {
    private static final int USERS_PER_IMPORT = 1000;
    private static final int IDS_PER_IMPORT = 4000;
    private static final int CELEBRITY_FOLLOW_PERCENT = 10;

    /** Fixed, so that all connections and all runs agree on who is active. */
    private static final long RANKING_SEED = 0x5EED_0F_FA3EL;

    private static final String WORDS = "Rooks nest together, high in the trees. ".repeat(4);

    private final SocialGraph graph;
    private final int connections;
    private final int postPercent;
    private final int followPercent;

    /** Cumulative weights: for each user, the sum over all lower-numbered users. The last element is the total. */
    private final double[] weightBefore;

    private final AtomicReference<@Nullable Celebrity> celebrity = new AtomicReference<>();

    /** The paper's mix: 85% timelines and 15% posts, with a Zipf exponent of 0.95. */
    public ChirperWorkload(SocialGraph graph, int connections) {
        this(graph, connections, 15, 0, 0.95);
    }

    /**
     * Commands that are neither posts nor follows read a timeline.
     *
     * @param followPercent the share that end one of the graph's follows or renew it, so the graph keeps its shape
     * @param zipfExponent the user of rank {@code r} is active in proportion to {@code r} to the minus this; so 0 makes
     *     all equal. Ranks are assigned at random.
     */
    public ChirperWorkload(
            SocialGraph graph, int connections, int postPercent, int followPercent, double zipfExponent) {
        Require.that(connections >= 1, "The workload needs a connection.");
        Require.that(
                postPercent >= 0 && followPercent >= 0 && postPercent <= 100 - followPercent,
                "The shares of posts and follows must be between 0 and 100 percent together.");
        Require.that(zipfExponent >= 0 && zipfExponent <= 10, "A Zipf exponent must be between 0 and 10.");
        this.graph = graph;
        this.connections = connections;
        this.postPercent = postPercent;
        this.followPercent = followPercent;
        this.weightBefore = new double[graph.users() + 1];
        int[] ranks = RandomKeys.permutation(graph.users(), new SplittableRandom(RANKING_SEED));
        for (int user = 0; user < graph.users(); user++) {
            weightBefore[user + 1] = weightBefore[user] + Math.pow(ranks[user] + 1, -zipfExponent);
            int most = Math.max(graph.followers(user).length, graph.followees(user).length);
            if (most > Chirper.MAX_FOLLOWS) {
                throw new IllegalArgumentException("A user of the graph has " + most
                        + " followers or followees, over Chirper's limit of " + Chirper.MAX_FOLLOWS + ".");
            }
        }
    }

    /** The share of timelines and posts that are this user's. The weights add up to 1. */
    public double weight(int user) {
        return (weightBefore[user + 1] - weightBefore[user]) / weightBefore[graph.users()];
    }

    /**
     * Adds the paper's new celebrity. May be called once, from any thread, while the load runs. A tenth of all commands
     * then have users from all over the graph follow the celebrity. When the last of them has, the celebrity starts to
     * post.
     *
     * @param postShare the share of all commands that are then the celebrity's posts, from 0 to 1
     * @return the new user, whose number follows those of the graph
     */
    public int addCelebrity(int followers, double postShare) {
        int most = Math.min(graph.users(), Chirper.MAX_FOLLOWS);
        Require.that(followers >= 1 && followers <= most, "The celebrity can have 1 to " + most + " followers.");
        Require.that(postShare >= 0 && postShare <= 1, "A share must be between 0 and 1.");
        int[] fans = IntStream.of(RandomKeys.permutation(graph.users(), new SplittableRandom(~RANKING_SEED)))
                .filter(user -> graph.followees(user).length < Chirper.MAX_FOLLOWS)
                .limit(followers)
                .toArray();
        if (!celebrity.compareAndSet(null, new Celebrity(fans, postShare))) {
            throw new IllegalStateException("The workload has a celebrity already.");
        }
        return graph.users();
    }

    @Override
    public List<Command<?>> setUp() {
        List<Command<?>> imports = new ArrayList<>();
        SortedMap<Integer, Chirper.Ties> batch = new TreeMap<>();
        int ids = 0;
        for (int user = 0; user < graph.users(); user++) {
            Chirper.Ties ties = new Chirper.Ties(
                    IntStream.of(graph.followers(user)).boxed().toList(),
                    IntStream.of(graph.followees(user)).boxed().toList());
            batch.put(user, ties);
            ids += ties.followers().size() + ties.followees().size();
            if (ids >= IDS_PER_IMPORT || batch.size() == USERS_PER_IMPORT || user == graph.users() - 1) {
                imports.add(new Chirper.Import(batch));
                batch.clear();
                ids = 0;
            }
        }
        return imports;
    }

    @Override
    public int users() {
        return connections;
    }

    @Override
    public User user(int index, long seed) {
        return new Visitor(RandomKeys.random(seed, Objects.checkIndex(index, connections)));
    }

    /** Followers and followees agree, and the timelines have received as many posts as their authors sent. */
    @Override
    public void check(Caller service) {
        Chirper.Totals totals = service.call(new Chirper.Count());
        if (!totals.agree()) {
            throw new IllegalStateException("The two ends of follows or posts disagree: " + totals + ".");
        }
    }

    private int activeUser(RandomGenerator random) {
        int found = Arrays.binarySearch(weightBefore, random.nextDouble(weightBefore[graph.users()]));
        return found >= 0 ? found : -found - 2;
    }

    /** Shared by all connections. */
    private static final class Celebrity {
        private final Queue<Integer> fans;
        private final AtomicInteger unfinishedFollows;
        private final double postShare;

        Celebrity(int[] fans, double postShare) {
            this.fans = new ConcurrentLinkedQueue<>(IntStream.of(fans).boxed().toList());
            this.unfinishedFollows = new AtomicInteger(fans.length);
            this.postShare = postShare;
        }
    }

    private final class Visitor implements User {
        private final RandomGenerator random;
        private Chirper.@Nullable Follow toRenew;
        private boolean followedCelebrity;

        Visitor(RandomGenerator random) {
            this.random = random;
        }

        @Override
        public Command<?> next() {
            Celebrity star = celebrity.get();
            Command<?> special = star == null ? null : forCelebrity(star);
            if (special != null) {
                return special;
            }
            int percent = random.nextInt(100);
            if (percent < followPercent) {
                return changeFollow();
            }
            int user = activeUser(random);
            return percent < followPercent + postPercent ? post(user) : new Chirper.Timeline(user);
        }

        /** A timeline is no longer than its bound, and has each author's posts once, the newest first. */
        @Override
        public void receive(@Nullable Object result) {
            if (result instanceof List<?> timeline) {
                Map<Integer, Long> newer = new HashMap<>();
                for (Object entry : timeline) {
                    Chirper.Chirp chirp = (Chirper.Chirp) entry;
                    Long above = newer.put(chirp.author(), chirp.number());
                    if (timeline.size() > Chirper.TIMELINE_LENGTH || (above != null && above <= chirp.number())) {
                        throw new IllegalStateException("A timeline is too long or out of order: " + timeline + ".");
                    }
                }
            }
        }

        /**
         * The celebrity posts only after all follows have ended, because a post that finds new followers on every
         * attempt eventually fails.
         */
        private @Nullable Command<?> forCelebrity(Celebrity star) {
            if (followedCelebrity) {
                followedCelebrity = false;
                star.unfinishedFollows.decrementAndGet();
            }
            if (star.unfinishedFollows.get() == 0) {
                return random.nextDouble() < star.postShare ? post(graph.users()) : null;
            }
            Integer fan = random.nextInt(100) < CELEBRITY_FOLLOW_PERCENT ? star.fans.poll() : null;
            followedCelebrity = fan != null;
            return fan == null ? null : new Chirper.Follow(fan, graph.users());
        }

        private Command<?> changeFollow() {
            Chirper.Follow renewal = toRenew;
            if (renewal != null) {
                toRenew = null;
                return renewal;
            }
            // Drawn uniformly, not by activity: the busiest authors would gain followers faster than their posts can
            // declare them.
            int user = random.nextInt(graph.users());
            int[] followees = graph.followees(user);
            if (followees.length == 0) {
                return new Chirper.Timeline(user);
            }
            int followee = followees[random.nextInt(followees.length)];
            toRenew = new Chirper.Follow(user, followee);
            return new Chirper.Unfollow(user, followee);
        }

        private Chirper.Post post(int author) {
            return new Chirper.Post(author, WORDS.substring(0, 1 + random.nextInt(Chirper.MAX_POST_LENGTH)));
        }
    }
}
