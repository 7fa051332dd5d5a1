package dev.rookery.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.protocol.SessionOrdering;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplySlotsTest {
    @Test
    void slotsStayInOrderAndAreFoundWhileTheRingWrapsAndGrows() {
        ReplySlots slots = new ReplySlots();
        List<ReplySlot> expected = new ArrayList<>();
        for (long number = 2; number < 400; number += 2) {
            ReplySlot slot = new ReplySlot(1, number, SessionOrdering.ANY, null, answered -> {});
            slots.append(slot);
            expected.add(slot);
            if (number % 6 == 0) {
                ReplySlot stillOpen = slots.takeFirst();
                assertThat(slots.takeFirst()).isSameAs(expected.remove(1));
                slots.prepend(stillOpen);
            }

            assertThat(slots).containsExactlyElementsOf(expected);
            int middle = expected.size() / 2;
            assertThat(slots.indexOfNumber(expected.get(middle).number())).isEqualTo(middle);
            assertThat(slots.indexOfNumber(expected.get(middle).number() + 1)).isEqualTo(-1);
        }
    }
}
