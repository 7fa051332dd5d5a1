package dev.rookery.internal.simulator;

import dev.rookery.internal.simulator.AllFeaturesVersion.Oracle;
import dev.rookery.internal.simulator.AllFeaturesVersion.Schema;
import dev.rookery.internal.simulator.ReleasePlan.Release;
import dev.rookery.testkit.Workload;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;

/** Draws the versions of {@link AllFeaturesService} that a seed releases, both sound ones and wrong ones. */
public final class AllFeaturesReleases {

    private final Scenario scenario;
    private final EventQueue dice;
    private final EventQueue settingsDice;
    private final List<ServiceVersion> versions = new ArrayList<>();
    private final List<Release> releases = new ArrayList<>();
    private AllFeaturesVersion latest;
    private ServiceVersion latestVersion;

    private AllFeaturesReleases(Scenario scenario, Workload workload) {
        this.scenario = scenario;
        this.dice = new EventQueue(scenario.seed() ^ 0x4E1EA5E, true);
        this.settingsDice = new EventQueue(scenario.seed() ^ 0x5E771265, true);
        this.latest = new AllFeaturesVersion(
                1, 1, 0, 0, Schema.ORIGINAL, Oracle.ORIGINAL, !areDrawnBy(scenario.seed()) || dice.oneIn(3));
        this.latestVersion = add(latest, 0, workload);
    }

    /** Two seeds in five have releases, if their cluster {@linkplain Scenario#allowsReleases allows} them. */
    public static boolean areDrawnBy(long seed) {
        return Math.floorMod(seed, 5) < 2;
    }

    static ReleasePlan draw(Scenario scenario, Workload workload) {
        AllFeaturesReleases drawn = new AllFeaturesReleases(scenario, workload);
        if (areDrawnBy(scenario.seed()) && scenario.allowsReleases()) {
            // A large cluster takes many restarts for each release, and would have few commands left for each.
            boolean isSmall = scenario.config().nodes().size() < 10;
            for (int left = isSmall ? drawn.dice.oneOf(List.of(1, 1, 2, 3)) : 1; left > 0; left--) {
                drawn.drawRelease();
            }
        }
        return new ReleasePlan(drawn.versions, drawn.releases, drawn.latest.oracle(), true);
    }

    private void drawRelease() {
        ServiceVersion before = latestVersion;
        switch (dice.random.nextInt(10)) {
            case 0 -> tryWrong(Schema.UNDECLARED_RENAME, latest.oracle());
            case 1 -> tryWrong(latest.schema(), Oracle.SHIFTED);
            case 2, 3, 4 -> {
                releases.add(new Release(nextSound(), dice.oneIn(2)));
                releases.add(new Release(before, false));
            }
            default -> releases.add(new Release(nextSound(), false));
        }
    }

    private void tryWrong(Schema schema, Oracle oracle) {
        ServiceVersion wrong = add(next(schema, oracle), ServiceVersion.WRONG, latestVersion.workload);
        releases.add(new Release(wrong, dice.oneIn(3), oracle == Oracle.SHIFTED));
        releases.add(new Release(latestVersion, false));
    }

    private ServiceVersion nextSound() {
        Schema schema = dice.oneIn(3)
                ? latest.schema()
                : dice.oneOf(List.copyOf(EnumSet.range(latest.schema(), Schema.RENAMED_FIELD)));
        AllFeaturesVersion next = next(schema, dice.oneIn(4) ? Oracle.EXTENDED : latest.oracle());
        boolean isSameData = next.schema() == latest.schema() && next.oracle() == latest.oracle();
        // Three sets of settings for one code could meet in a partition, which would take them for its nodes' own.
        if (isSameData && latest.code() == latest.number() && !settingsDice.oneIn(4)) {
            next = next.withCode(latest.code());
        }
        Workload workload = latestVersion.workload instanceof AllFeaturesWorkload own
                ? own.forVersion(next)
                : latestVersion.workload;
        latest = next;
        latestVersion = add(next, latestVersion.level + (isSameData ? 0 : 1), workload);
        return latestVersion;
    }

    private AllFeaturesVersion next(Schema schema, Oracle oracle) {
        int number = versions.size() + 1;
        return new AllFeaturesVersion(
                number,
                number,
                dice.oneIn(3) ? latest.mixSalt() : number,
                dice.oneIn(2) ? latest.moveSalt() : number,
                schema,
                oracle,
                latest.keepsDecoded());
    }

    private ServiceVersion add(AllFeaturesVersion traits, int level, Workload workload) {
        ServiceVersion version = new ServiceVersion(
                traits.number(), level, () -> new AllFeaturesService(traits), workload, scenario.config());
        versions.add(version);
        return version;
    }
}
