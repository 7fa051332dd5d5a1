package dev.rookery.internal.cli;

import static dev.rookery.internal.cli.CliCall.rookery;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulateTest {
    @ParameterizedTest
    @ValueSource(strings = {"list", "kv", "authkv", "coin", "tpcc", "chirper", "exchange", "volery", "medley"})
    void everyBundledAppPasses(String app) {
        JsonNode report = rookery("simulate", app, "--runs", 3, "--partitions", 2, "--commands", 30, "--json")
                .json();

        assertThat(report.get("passed").booleanValue()).as(report.toString()).isTrue();
        assertThat(report.get("runs").intValue()).isEqualTo(3);
        assertThat(report.get("commands").intValue()).isPositive();
    }

    @Test
    void oneSeedPrintsTheSameEachTimeUnderTheOptionsGiven() {
        Object[] call = {"simulate", "kv", "--seed", 41, "--partitions", 3, "--replicas", 3, "--scheduler", "hybrid"};

        assertThat(rookery(call).lines())
                .isEqualTo(rookery(call).lines())
                .first()
                .asString()
                .startsWith("Seed 41 of kv passes (3 x 3 replicas on raft, hybrid with");
    }

    @Test
    void theCostsComeAsATableOrAsJson() {
        JsonNode report = rookery("simulate", "chirper", "--costs", "--commands", 60, "--json")
                .json();

        assertThat(report.get("kinds").findValuesAsText("name")).contains("Post", "Timeline");
        assertThat(report.get("kinds").findValues("resends"))
                .anyMatch(count -> count.get("max").intValue() > 0);
        assertThat(rookery("simulate", "kv", "--costs", "--commands", 30).lines())
                .anyMatch(line -> line.matches("Command +Count +Failed .*"));
    }

    @Test
    void badOptionsAreAWrongCall() {
        rookery("simulate", "kv", "--costs", "--runs", 2).assertFailed(2, "--runs");
        rookery("simulate", "kv", "--runs", 0).assertFailed(2, "--runs");
        rookery("simulate", "kv", "--scheduler", "eager").assertFailed(2, "eager");
        rookery("simulate", "nothing").assertFailed(2, "nothing");
    }
}
