package dev.rookery.apps.chirper;

import static java.util.Objects.requireNonNull;

import dev.rookery.Audit;
import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.Independent;
import dev.rookery.Keys;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.internal.apps.Require;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The social network of "DynaStar: Optimized Dynamic Partitioning for Scalable State Machine Replication" (section
 * V-D).
 *
 * <p>A user is a number from 0, and has one key. The key's own object is three counters. Under it are the user's
 * followers, followees, and timeline, which is a ring buffer with one object per entry. A post reads a follower's
 * counters to find the next entry and overwrites that entry without reading it, so no timeline is ever sent between
 * partitions.
 */
public final class Chirper extends StateMachine {
    /** The longest post, in code points. */
    public static final int MAX_POST_LENGTH = 140;

    /** How many posts a timeline keeps. */
    public static final int TIMELINE_LENGTH = 10;

    /** The most followers of one user, and the most followees. A post's footprint lists every follower. */
    public static final int MAX_FOLLOWS = 10_000;

    private static final String KEY_PREFIX = "u";
    private static final String FOLLOWERS = "followers";
    private static final String FOLLOWEES = "followees";
    private static final List<String> TIMELINE_ENTRIES =
            IntStream.range(0, TIMELINE_LENGTH).mapToObj(place -> "t" + place).toList();

    /** A post in a timeline. Each author's are numbered from 1. */
    public record Chirp(int author, long number, String text) {}

    /** Who follows a user, and whom the user follows, each in ascending order. */
    public record Ties(List<Integer> followers, List<Integer> followees) {
        public Ties {
            followers = ascending(followers);
            followees = ascending(followees);
        }
    }

    /**
     * Sums over all users, at one moment.
     *
     * @param followers the length of all lists of followers
     * @param followees the length of all lists of followees
     * @param mismatch the sum of the follows' hashes in the follower lists, minus the same sum in the followee lists
     * @param sent how many timelines the authors have written to
     * @param received how many posts the timelines have received
     */
    public record Totals(long followers, long followees, long mismatch, long sent, long received) {
        private static final Totals NONE = new Totals(0, 0, 0, 0, 0);

        /** Whether both ends know of each follow, and each post has reached all its followers. */
        public boolean agree() {
            return followers == followees && mismatch == 0 && sent == received;
        }

        private Totals plus(Totals other) {
            return new Totals(
                    followers + other.followers,
                    followees + other.followees,
                    mismatch + other.mismatch,
                    sent + other.sent,
                    received + other.received);
        }
    }

    /** Delivers the followee's future posts to the follower. Returns whether the follow is new. */
    public record Follow(int follower, int followee) implements Command<Boolean> {
        public Follow {
            requirePair(follower, followee);
        }

        @Override
        public Footprint footprint() {
            return bothEnds(follower, followee);
        }
    }

    /** Ends a follow, and gives whether there was one. Earlier posts stay in the timeline. */
    public record Unfollow(int follower, int followee) implements Command<Boolean> {
        public Unfollow {
            requirePair(follower, followee);
        }

        @Override
        public Footprint footprint() {
            return bothEnds(follower, followee);
        }
    }

    /** Writes a text to the timeline of each of the author's followers, and returns the number of followers. */
    public record Post(int author, String text) implements DataDependent<Integer> {
        public Post {
            requireUser(author);
            int length = text.codePointCount(0, text.length());
            if (length < 1 || length > MAX_POST_LENGTH) {
                throw new IllegalArgumentException(
                        "A post has 1 to " + MAX_POST_LENGTH + " characters, not " + length + ".");
            }
        }

        /** The first run only reads the list of followers. As a read of one key, it can skip the log. */
        @Override
        public Footprint footprint() {
            return Footprint.readsObject(key(author), FOLLOWERS);
        }
    }

    /** Gives the last posts that a user has received, the newest first. */
    public record Timeline(int user) implements Command<List<Chirp>> {
        public Timeline {
            requireUser(user);
        }

        @Override
        public Footprint footprint() {
            return Footprint.reads(key(user));
        }
    }

    /** Gives a user's followers and followees. */
    public record TiesOf(int user) implements Command<Ties> {
        public TiesOf {
            requireUser(user);
        }

        @Override
        public Footprint footprint() {
            return Footprint.reads(key(user));
        }
    }

    /** Replaces the ties of many users, to load a graph. The sender must list each follow at both of its ends. */
    public record Import(SortedMap<Integer, Ties> users) implements Independent<@Nullable Void, @Nullable Void> {
        public Import {
            Require.that(!users.isEmpty(), "An import needs a user.");
            users = Collections.unmodifiableSortedMap(new TreeMap<>(users));
            users.forEach((user, ties) -> {
                requireUser(user);
                ties.followers().forEach(follower -> requirePair(follower, user));
                ties.followees().forEach(followee -> requirePair(user, followee));
            });
        }

        @Override
        public Footprint footprint() {
            return Footprint.writes(users.keySet().stream().map(Chirper::key).toList());
        }

        @Override
        @SuppressWarnings("NullAway") // NullAway does not see that the result type is nullable.
        public @Nullable Void combine(SortedMap<String, @Nullable Void> parts) {
            return null;
        }
    }

    /** Counts all follows and posts from both their ends. */
    public record Count() implements Audit<Totals, Totals> {
        @Override
        public Totals combine(List<Totals> parts) {
            return parts.stream().reduce(Totals.NONE, Totals::plus);
        }
    }

    // Stored objects are replaced, never modified, so a write needs no copy for rollback.

    static final class Counters extends PRObject {
        private long posts;
        private long sent;
        private long received;

        Counters plus(int morePosts, int moreSent, int moreReceived) {
            Counters next = new Counters();
            next.posts = posts + morePosts;
            next.sent = sent + moreSent;
            next.received = received + moreReceived;
            return next;
        }
    }

    static final class Users extends PRObject {
        private int[] ascending = {};

        static Users of(IntStream users) {
            Users made = new Users();
            made.ascending = users.sorted().toArray();
            return made;
        }
    }

    static final class Received extends PRObject {
        private @Nullable Chirp chirp;

        static Received of(Chirp chirp) {
            Received made = new Received();
            made.chirp = chirp;
            return made;
        }
    }

    private final PartitioningOracle oracle;

    /** Spreads users by hash. */
    public Chirper() {
        this(PartitioningOracle.byHash());
    }

    /** Places each user's {@link #key} where the oracle says, such as by a cut of the graph made in advance. */
    public Chirper(PartitioningOracle oracle) {
        this.oracle = requireNonNull(oracle, "oracle");
        stores(Counters.class);
        stores(Users.class);
        stores(Received.class);
        on(Follow.class, this::follow);
        on(Unfollow.class, this::unfollow);
        on(Post.class, this::post);
        on(Timeline.class, timeline -> timeline(key(timeline.user())));
        on(TiesOf.class, of -> new Ties(listed(of.user(), FOLLOWERS), listed(of.user(), FOLLOWEES)));
        onEachKey(Import.class, this::importUser);
        onEachPartition(Count.class, (count, keys) -> count(keys));
    }

    /** The key that holds all of a user's state. */
    public static String key(int user) {
        return KEY_PREFIX + user;
    }

    /** The reverse of {@link #key}. */
    public static int user(String key) {
        Require.that(key.startsWith(KEY_PREFIX), "That is not a user's key.");
        return Integer.parseInt(key, KEY_PREFIX.length(), key.length(), 10);
    }

    @Override
    public PartitioningOracle oracle() {
        return oracle;
    }

    private boolean follow(Follow follow) {
        return add(follow.followee(), FOLLOWERS, follow.follower())
                && add(follow.follower(), FOLLOWEES, follow.followee());
    }

    private boolean unfollow(Unfollow unfollow) {
        return remove(unfollow.followee(), FOLLOWERS, unfollow.follower())
                && remove(unfollow.follower(), FOLLOWEES, unfollow.followee());
    }

    private int post(Post post) {
        String author = key(post.author());
        List<String> followers = IntStream.of(users(post.author(), FOLLOWERS))
                .mapToObj(Chirper::key)
                .toList();
        // Declaring a whole key sends only the key's own object ahead, and allows the write to a timeline entry that is
        // not known yet.
        need(Footprint.writes(followers).and(Footprint.writesObject(author, "")));
        Counters own = counters(author).plus(1, followers.size(), 0);
        put(author, own);
        Chirp chirp = new Chirp(post.author(), own.posts, post.text());
        for (String follower : followers) {
            Counters counters = counters(follower);
            put(follower, timelineEntry(counters.received), Received.of(chirp));
            put(follower, counters.plus(0, 0, 1));
        }
        return followers.size();
    }

    private List<Chirp> timeline(String key) {
        long received = counters(key).received;
        List<Chirp> chirps = new ArrayList<>(TIMELINE_LENGTH);
        for (long index = received - 1; index >= Math.max(0, received - TIMELINE_LENGTH); index--) {
            chirps.add(requireNonNull(requireNonNull(read(Received.class, key, timelineEntry(index))).chirp));
        }
        return chirps;
    }

    private @Nullable Void importUser(Import all, String key) {
        Ties ties = requireNonNull(all.users().get(user(key)));
        put(key, FOLLOWERS, Users.of(ties.followers().stream().mapToInt(Integer::intValue)));
        put(key, FOLLOWEES, Users.of(ties.followees().stream().mapToInt(Integer::intValue)));
        return null;
    }

    private Totals count(Keys keys) {
        Totals totals = Totals.NONE;
        for (String key : keys) {
            int user = user(key);
            int[] followers = users(user, FOLLOWERS);
            int[] followees = users(user, FOLLOWEES);
            long mismatch = IntStream.of(followers)
                            .mapToLong(follower -> hash(follower, user))
                            .sum()
                    - IntStream.of(followees)
                            .mapToLong(followee -> hash(user, followee))
                            .sum();
            Counters counters = counters(key);
            totals = totals.plus(
                    new Totals(followers.length, followees.length, mismatch, counters.sent, counters.received));
        }
        return totals;
    }

    private boolean add(int owner, String list, int user) {
        int[] users = users(owner, list);
        if (Arrays.binarySearch(users, user) >= 0) {
            return false;
        }
        if (users.length == MAX_FOLLOWS) {
            throw new IllegalArgumentException(
                    "User " + owner + " has " + MAX_FOLLOWS + " " + list + ", which is the limit.");
        }
        put(key(owner), list, Users.of(IntStream.concat(IntStream.of(users), IntStream.of(user))));
        return true;
    }

    private boolean remove(int owner, String list, int user) {
        int[] users = users(owner, list);
        if (Arrays.binarySearch(users, user) < 0) {
            return false;
        }
        put(key(owner), list, Users.of(IntStream.of(users).filter(other -> other != user)));
        return true;
    }

    private int[] users(int owner, String list) {
        return Objects.requireNonNullElseGet(read(Users.class, key(owner), list), Users::new).ascending;
    }

    private List<Integer> listed(int owner, String list) {
        return IntStream.of(users(owner, list)).boxed().toList();
    }

    private Counters counters(String key) {
        return Objects.requireNonNullElseGet(read(Counters.class, key), Counters::new);
    }

    private static String timelineEntry(long index) {
        return TIMELINE_ENTRIES.get((int) (index % TIMELINE_LENGTH));
    }

    /** Not linear, or two follows that swapped their ends would leave the sum as it is. */
    private static long hash(int follower, int followee) {
        long bits = (((long) follower << 32) | followee) * 0x9E3779B97F4A7C15L;
        bits = (bits ^ (bits >>> 32)) * 0x9E3779B97F4A7C15L;
        return bits ^ (bits >>> 29);
    }

    private static Footprint bothEnds(int follower, int followee) {
        return Footprint.writesObject(key(follower), FOLLOWEES).and(Footprint.writesObject(key(followee), FOLLOWERS));
    }

    private static List<Integer> ascending(List<Integer> users) {
        List<Integer> distinct = users.stream().sorted().distinct().toList();
        Require.that(
                distinct.size() <= MAX_FOLLOWS,
                "A user has at most " + MAX_FOLLOWS + " followers, and as many followees.");
        return distinct;
    }

    private static void requirePair(int follower, int followee) {
        requireUser(follower);
        requireUser(followee);
        Require.that(follower != followee, "Users cannot follow themselves.");
    }

    private static void requireUser(int user) {
        Require.that(user >= 0, "A user's number cannot be negative.");
    }
}
