package dev.rookery.apps.authkv;

import static java.util.Objects.requireNonNull;

import dev.rookery.Command;
import dev.rookery.apps.Identity;
import dev.rookery.apps.Mix;
import dev.rookery.internal.apps.RandomKeys;
import dev.rookery.internal.apps.Require;
import dev.rookery.testkit.Workload;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Signed reads and writes. Each user has an identity and a key in each shard, and checks every answer: versions never
 * go back, and a read gives what was written for its version. A request has one key, so it uses the first of the shards
 * that the mix draws.
 */
public record AuthenticatedWorkload(Mix mix, int users) implements Workload {
    public AuthenticatedWorkload {
        Require.that(users >= 1, "The workload needs a user.");
    }

    @Override
    public List<Command<?>> setUp() {
        return List.of();
    }

    @Override
    public User user(int index, long seed) {
        return new Owner(
                mix, Identity.forTesting("owner " + Objects.checkIndex(index, users)), RandomKeys.random(seed, index));
    }

    private static final class Owner implements User {
        private final Mix mix;
        private final Identity identity;
        private final RandomGenerator random;
        private final String[] keys;
        private final long[] versions;
        private int shard;
        private boolean writes;

        Owner(Mix mix, Identity identity, RandomGenerator random) {
            this.mix = mix;
            this.identity = identity;
            this.random = random;
            keys = new String[mix.shards()];
            versions = new long[mix.shards()];
            Arrays.setAll(keys, this::keyIn);
        }

        @Override
        public Command<?> next() {
            shard = mix.nextShards(random).get(0);
            writes = mix.nextWrites(random);
            return writes
                    ? AuthenticatedStore.Put.signed(
                            identity, keys[shard], versions[shard], valueAt(versions[shard] + 1))
                    : AuthenticatedStore.Get.signed(identity, keys[shard], versions[shard]);
        }

        @Override
        public void receive(@Nullable Object result) {
            AuthenticatedStore.Answer answer = (AuthenticatedStore.Answer) requireNonNull(result);
            if (answer.version() < versions[shard]) {
                throw new IllegalStateException(
                        "An entry went back from version " + versions[shard] + " to " + answer.version() + ".");
            }
            if (answer.done() && !writes && !Objects.equals(answer.value(), valueAt(answer.version()))) {
                throw new IllegalStateException("An entry does not hold what was written for its version.");
            }
            versions[shard] = answer.version();
        }

        private @Nullable String valueAt(long version) {
            return version == 0 ? null : identity.address() + " " + keys[shard] + " " + version;
        }

        private String keyIn(int wanted) {
            return IntStream.iterate(0, number -> number + 1)
                    .mapToObj(number -> "k" + number)
                    .filter(key ->
                            RandomKeys.shard(AuthenticatedStore.replicatedKey(identity.address(), key), mix.shards())
                                    == wanted)
                    .findFirst()
                    .orElseThrow();
        }
    }
}
