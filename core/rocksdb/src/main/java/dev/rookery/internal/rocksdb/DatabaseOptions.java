package dev.rookery.internal.rocksdb;

import dev.rookery.internal.storage.DiskStore;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.ReadTier;
import org.rocksdb.WriteOptions;

/**
 * RocksDB's settings, which are native objects and must outlive the database. Native memory is bounded by a block cache
 * as large as the heap's cache, which holds the indexes and filters too, and two memtables of half that size at most.
 */
final class DatabaseOptions implements AutoCloseable {
    private static final long MIN_MEMTABLE_BYTES = 1 << 20;
    /** A checkpoint writes the memtables out, so their size bounds its duration. */
    private static final long MAX_MEMTABLE_BYTES = 32 << 20;

    private static final int MAX_OPEN_FILES = 512;
    private static final int BLOOM_BITS_PER_KEY = 10;

    final Options database;
    final ReadOptions read = new ReadOptions();
    final ReadOptions readCached = new ReadOptions().setReadTier(ReadTier.BLOCK_CACHE_TIER);
    /** The engine's log is the only write-ahead log. */
    final WriteOptions write = new WriteOptions().setDisableWAL(true);
    /** The flag that cancels a compaction is only attached to these options once it has been set. */
    final CompactRangeOptions compactAll = new CompactRangeOptions()
            .setCanceled(false)
            .setExclusiveManualCompaction(false)
            .setBottommostLevelCompaction(CompactRangeOptions.BottommostLevelCompaction.kForceOptimized);

    private final LRUCache blocks;
    private final BloomFilter filter = new BloomFilter(BLOOM_BITS_PER_KEY);

    DatabaseOptions(DiskStore.Settings settings, boolean create) {
        long memtableBytes = Math.max(MIN_MEMTABLE_BYTES, Math.min(MAX_MEMTABLE_BYTES, settings.cacheBytes() / 2));
        blocks = new LRUCache(settings.cacheBytes(), -1, false, 0.75);
        database = new Options()
                .setCreateIfMissing(create)
                .setErrorIfExists(create)
                .setTableFormatConfig(new BlockBasedTableConfig()
                        .setBlockCache(blocks)
                        .setFilterPolicy(filter)
                        // In partitions, so that a miss in the cache reads one block and not a file's whole filter.
                        .setIndexType(IndexType.kTwoLevelIndexSearch)
                        .setPartitionFilters(true)
                        .setCacheIndexAndFilterBlocks(true)
                        .setCacheIndexAndFilterBlocksWithHighPriority(true)
                        .setPinTopLevelIndexAndFilter(true)
                        // Fixed, so that a newer RocksDB does not change the format of checkpoints unnoticed.
                        .setFormatVersion(6))
                .setCompressionType(CompressionType.LZ4_COMPRESSION)
                .setWriteBufferSize(memtableBytes)
                .setMaxWriteBufferNumber(2)
                .setMemtablePrefixBloomSizeRatio(0.02)
                .setMemtableWholeKeyFiltering(true)
                // Each checkpoint adds a small file to level 0, and each compaction of those rewrites the next level.
                .setLevel0FileNumCompactionTrigger(8)
                // Dozens of those come during one long compaction. At the slowdown trigger a checkpoint would wait for
                // that compaction, and hold up all writers.
                .setLevel0SlowdownWritesTrigger(160)
                .setLevel0StopWritesTrigger(200)
                .setMaxBytesForLevelBase(4 * memtableBytes)
                .setDisableAutoCompactions(!settings.compacts() || !create)
                .setMaxBackgroundJobs(
                        Math.max(2, Math.min(8, Runtime.getRuntime().availableProcessors() / 2)))
                .setMaxOpenFiles(MAX_OPEN_FILES)
                .setMaxFileOpeningThreads(1)
                // One large fsync at the end of a file would delay the log's small ones.
                .setBytesPerSync(1 << 20)
                .setAllowFAllocate(false)
                // A read on the event loop must not be the one to delete obsolete files.
                .setAvoidUnnecessaryBlockingIO(true)
                .setAvoidFlushDuringShutdown(true)
                .setSkipStatsUpdateOnDbOpen(true)
                .setMaxManifestFileSize(4 << 20)
                .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                .setStatsDumpPeriodSec(0)
                .setStatsPersistPeriodSec(0)
                .setMaxLogFileSize(1 << 20)
                .setKeepLogFileNum(2);
    }

    @Override
    public void close() {
        database.close();
        read.close();
        readCached.close();
        write.close();
        compactAll.close();
        filter.close();
        blocks.close();
    }
}
