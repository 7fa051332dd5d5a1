package dev.rookery.faults;

/** The faults that can be injected into a cluster. Each ends with all nodes started and all links restored. */
enum Fault {
    KILL_LEADER(Kind.CRASH, 3, ProcessFaults::killLeader),
    KILL_FOLLOWER(Kind.CRASH, 1, ProcessFaults::killFollower),
    KILL_BOTH_LEADERS(Kind.CRASH, 1, ProcessFaults::killBothLeaders),
    PAUSE_LEADER(Kind.CRASH, 6, ProcessFaults::pauseLeader),
    PAUSE_FOLLOWER(Kind.CRASH, 3, ProcessFaults::pauseFollower),
    STOP_CLEANLY(Kind.CRASH, 2, ProcessFaults::stopCleanly),
    HANG_HANDLER_ON_LEADER(Kind.CRASH, 2, HandlerFaults::hangHandlerOnLeader),
    HANG_HANDLER_ON_FOLLOWER(Kind.CRASH, 1, HandlerFaults::hangHandlerOnFollower),
    HANG_HANDLER_EVERYWHERE(Kind.CRASH, 1, HandlerFaults::hangHandlerEverywhere),
    POISON_WRITE(Kind.CRASH, 2, HandlerFaults::poisonWrite),
    POISON_READ(Kind.CRASH, 1, HandlerFaults::poisonRead),
    CLOCK_AHEAD(Kind.CRASH, 2, ProcessFaults::clockAhead),
    ISOLATE_LEADER(Kind.LINKS, 8, LinkFaults::isolateLeader),
    ISOLATE_FOLLOWER(Kind.LINKS, 3, LinkFaults::isolateFollower),
    SEPARATE_PARTITIONS(Kind.LINKS, 3, LinkFaults::separatePartitions),
    BREAK_HALF_THE_LINKS(Kind.LINKS, 6, LinkFaults::breakHalfTheLinks),
    KILL_ORACLE_LEADER(Kind.ORACLE, 3, ProcessFaults::killOracleLeader),
    PAUSE_ORACLE_LEADER(Kind.ORACLE, 4, ProcessFaults::pauseOracleLeader),
    KILL_ORACLE(Kind.ORACLE, 1, ProcessFaults::killOracle),
    KILL_PARTITION(Kind.DISK, 1, ProcessFaults::killPartition),
    KILL_EVERYONE(Kind.DISK, 1, ProcessFaults::killEveryone),
    STOP_PARTITION_CLEANLY(Kind.DISK, 1, ProcessFaults::stopPartitionCleanly),
    START_PARTITION_WITHOUT_DIRECTORIES(Kind.DISK, 1, StorageFaults::startPartitionWithoutDirectories),
    HANG_DISK_OF_LEADER(Kind.DISK, 3, StorageFaults::hangDiskOfLeader),
    HANG_DISK_OF_FOLLOWER(Kind.DISK, 1, StorageFaults::hangDiskOfFollower),
    HANG_DISK_WHILE_WRITING_A_SNAPSHOT(Kind.DISK, 1, StorageFaults::hangDiskWhileWritingASnapshot),
    HANG_DISK_WHILE_GIVING_A_SNAPSHOT(Kind.DISK, 1, StorageFaults::hangDiskWhileGivingASnapshot),
    KILL_WHILE_WRITING_A_SNAPSHOT(Kind.DISK, 2, StorageFaults::killWhileWritingASnapshot),
    KILL_WHILE_RECEIVING_A_SNAPSHOT(Kind.DISK, 2, StorageFaults::killWhileReceivingASnapshot),
    KILL_LEADER_WHILE_GIVING_A_SNAPSHOT(Kind.DISK, 1, StorageFaults::killLeaderWhileGivingASnapshot),
    TEAR_LAST_RECORD(Kind.DISK, 1, StorageFaults::tearLastRecord),
    FILL_DISK(Kind.DISK, 1, StorageFaults::fillDisk),
    TRANSFER_LEADERSHIP(Kind.DISK, 1, ProcessFaults::transferLeadership),
    FLIP_A_BIT(Kind.MEMBERS, 3, StorageFaults::flipABit),
    LOSE_LOG_TAIL(Kind.MEMBERS, 2, StorageFaults::loseLogTail),
    LOSE_SEGMENT(Kind.MEMBERS, 2, StorageFaults::loseSegment),
    WIPE_DIRECTORY(Kind.MEMBERS, 3, StorageFaults::wipeDirectory),
    REPLACE_AT_A_NEW_ADDRESS(Kind.MEMBERS, 3, StorageFaults::replaceAtANewAddress);

    /** What a fault needs of the cluster. */
    enum Kind {
        CRASH,
        /** Dynamic placement. */
        ORACLE,
        /** The founders' addresses: a member that joins is reached at one address by all, so not link by link. */
        LINKS,
        /** An engine that keeps data on disk. */
        DISK,
        /** As {@link #DISK}, and it brings in a new member. */
        MEMBERS
    }

    private interface Action {
        void strike(FaultTrial trial) throws Exception;
    }

    final Kind kind;

    /** How often it is drawn, against the others. */
    final int weight;

    @SuppressWarnings("ImmutableEnumChecker") // Each action is a static method.
    private final Action action;

    Fault(Kind kind, int weight, Action action) {
        this.kind = kind;
        this.weight = weight;
        this.action = action;
    }

    void strike(FaultTrial trial) throws Exception {
        action.strike(trial);
    }

    boolean needsInterposer() {
        return this == CLOCK_AHEAD || name().startsWith("HANG_DISK");
    }
}
