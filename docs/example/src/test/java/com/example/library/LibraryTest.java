package com.example.library;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.example.library.Library.Borrow;
import com.example.library.Library.Buy;
import com.example.library.Library.Count;
import com.example.library.Library.GiveBack;
import com.example.library.Library.IsSequelIn;
import com.example.library.Library.NotLent;
import com.example.library.Library.SetSequel;
import dev.rookery.Client;
import dev.rookery.CommandFailedException;
import dev.rookery.LocalCluster;
import dev.rookery.Schema;
import dev.rookery.testkit.ServiceTester;
import dev.rookery.testkit.Simulation;
import dev.rookery.testkit.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class LibraryTest {
    @Test
    void booksOutliveTheLeader() {
        try (LocalCluster cluster = LocalCluster.of(Library::new).start();
                Client client = cluster.client()) {
            client.call(new Buy("north/emma", 2));
            cluster.crash(cluster.leader(0));
            assertEquals(3, client.call(new Buy("north/emma", 1)));
        }
    }

    @Test
    void loansAndSequelsReachAcrossBranches() {
        try (LocalCluster cluster =
                        LocalCluster.of(Library::new).partitions(3).replicas(1).start();
                Client client = cluster.client()) {
            client.call(new Buy("north/iliad", 1));
            client.call(new Buy("south/odyssey", 1));
            client.call(new SetSequel("north/iliad", "south/odyssey"));
            assertTrue(client.call(new IsSequelIn("north/iliad")));

            assertTrue(client.call(new Borrow("east/ann", "south/odyssey")));
            assertThrows(CommandFailedException.class, () -> client.call(new GiveBack("north/bob", "south/odyssey")));
            assertFalse(client.call(new IsSequelIn("north/iliad")));
        }
    }

    @Test
    void onlyALentBookComesBack() {
        ServiceTester library = ServiceTester.of(new Library());
        library.call(new Buy("north/emma", 1));
        library.call(new Borrow("north/ann", "north/emma"));
        GiveBack wrong = new GiveBack("north/ann", "north/iliad");
        CommandFailedException failed = assertThrows(CommandFailedException.class, () -> library.call(wrong));
        assertEquals(List.of("north/emma"), failed.as(NotLent.class).orElseThrow().loans);
    }

    @Test
    void thisReleaseCanFollowTheLast() {
        Schema.check(new Library(), Path.of("library.schema"));
    }

    @TestFactory
    Stream<DynamicTest> noCopyIsEverLost() {
        List<String> members = List.of("north/ann", "south/bob", "east/cy");
        Workload visits = Workload.of(
                List.of(new Buy("north/emma", 2)),
                random -> {
                    String member = members.get(random.nextInt(members.size()));
                    return random.nextBoolean() ? new Borrow(member, "north/emma") : new GiveBack(member, "north/emma");
                },
                library -> assertEquals(2, library.call(new Count("north/emma", members))));
        return Simulation.of(Library::new, visits).tests(20);
    }
}
