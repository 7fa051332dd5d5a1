package dev.rookery.apps.authkv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Command;
import dev.rookery.apps.Identity;
import dev.rookery.apps.Mix;
import dev.rookery.apps.TwoPartitions;
import dev.rookery.apps.authkv.AuthenticatedStore.Answer;
import dev.rookery.apps.authkv.AuthenticatedStore.Get;
import dev.rookery.apps.authkv.AuthenticatedStore.Put;
import dev.rookery.testkit.Workload;
import java.security.KeyPairGenerator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AuthenticatedStoreTest {
    private static final Identity OWNER = Identity.forTesting("owner");
    private static final Identity OTHER = Identity.forTesting("other");

    @RegisterExtension
    static final TwoPartitions store = new TwoPartitions(AuthenticatedStore::new);

    @Test
    void anOwnerReadsWhatItWroteAndOthersHaveKeysOfTheirOwn() throws Exception {
        Identity fresh = Identity.of(KeyPairGenerator.getInstance("Ed25519").generateKeyPair());
        assertThat(store.call(Put.signed(fresh, "note", 0, "hello"))).isEqualTo(new Answer(true, 1, null));
        assertThat(store.call(Get.signed(fresh, "note", 1))).isEqualTo(new Answer(true, 1, "hello"));
        assertThat(store.call(Get.signed(OTHER, "note", 0))).isEqualTo(new Answer(true, 0, null));
    }

    @Test
    void aSignatureCoversEveryFieldAndOnlyItsOwnKindOfRequest() {
        String owner = OWNER.address();
        String signature = Put.signed(OWNER, "ab", 0, "c").signature();
        List<Command<?>> altered = List.of(
                new Put(owner, "ab", 0, "d", signature),
                new Put(owner, "ab", 0, null, signature),
                new Put(owner, "ab", 1, "c", signature),
                new Put(owner, "a", 0, "bc", signature),
                new Put(OTHER.address(), "ab", 0, "c", signature),
                new Put(owner, "ab", 0, "c", Put.signed(OTHER, "ab", 0, "c").signature()),
                new Put(owner, "ab", 0, null, Get.signed(OWNER, "ab", 0).signature()),
                new Put(owner, "ab", 0, "c", ""),
                new Put(owner, "ab", 0, "c", "f".repeat(128)),
                new Put("f".repeat(64), "ab", 0, "c", signature),
                new Get(owner, "ab", 0, signature));

        altered.forEach(request -> store.refuses(request, "was not signed by"));
        assertThat(store.call(Get.signed(OWNER, "ab", 0))).isEqualTo(new Answer(true, 0, null));
    }

    @Test
    void aRepeatedWriteHasNoEffectEvenAfterADelete() {
        Put first = Put.signed(OWNER, "repeated", 0, "old");
        store.call(first);
        store.call(Put.signed(OWNER, "repeated", 1, null));

        assertThat(store.call(first)).isEqualTo(new Answer(false, 2, null));
        assertThat(store.call(Get.signed(OWNER, "repeated", 2))).isEqualTo(new Answer(true, 2, null));
    }

    @Test
    void aRepeatedReadDoesNotShowALaterValue() {
        Get read = Get.signed(OWNER, "secret", 0);
        store.call(Put.signed(OWNER, "secret", 0, "new"));
        assertThat(store.call(read)).isEqualTo(new Answer(false, 1, null));
    }

    @Test
    void textThatUtf8CannotHoldIsNotSigned() {
        String signature = Put.signed(OWNER, "text", 0, "?").signature();
        store.refuses(new Put(OWNER.address(), "text", 0, "\uD83D", signature), "valid Unicode");
    }

    @Test
    void anIdentityNeedsEd25519Keys() {
        assertThatThrownBy(() -> Identity.of(KeyPairGenerator.getInstance("EC").generateKeyPair()))
                .hasMessage("An identity needs an Ed25519 key pair.");
    }

    @Test
    void theWorkloadsUserNoticesAWrongValueAndAVersionThatGoesBack() {
        Workload.User reader = new AuthenticatedWorkload(new Mix(1, 0, 0, 0), 1).user(0, 1);
        reader.next();
        reader.receive(new Answer(false, 3, null));
        reader.next();
        assertThatThrownBy(() -> reader.receive(new Answer(true, 3, "wrong"))).hasMessageContaining("does not hold");
        assertThatThrownBy(() -> reader.receive(new Answer(false, 2, null))).hasMessageContaining("went back");
    }
}
