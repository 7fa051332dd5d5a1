package dev.rookery.benchmarks.ycsb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.RookeryException;
import dev.rookery.apps.kv.KeyValueStore;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.Vector;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.DBException;
import site.ycsb.Status;

/**
 * Lets YCSB drive the key-value store of the cluster that the property {@value #CONFIG} names. A record is a key, and
 * its fields are that key's rows. YCSB makes one instance, and so one client, for each of its threads.
 */
public final class RookeryBinding extends DB {
    /** The property that holds the path of {@code cluster.yaml}. */
    public static final String CONFIG = "rookery.config";

    private static final Logger LOG = LoggerFactory.getLogger(RookeryBinding.class);
    private static final Status NO_KEY_ORDER =
            new Status("NO_KEY_ORDER", "Records are placed by hash, so there is no range of them to scan.");

    private @Nullable Client client;

    public RookeryBinding() {}

    RookeryBinding(Client client) {
        this.client = client;
    }

    @Override
    public void init() throws DBException {
        String file = getProperties().getProperty(CONFIG);
        if (file == null) {
            throw new DBException("No cluster is named; add -p " + CONFIG + "=DIR/cluster.yaml.");
        }
        try {
            client = Client.connect(ClusterConfig.load(Path.of(file)));
        } catch (IllegalArgumentException | UncheckedIOException e) {
            throw new DBException(e.getMessage(), e);
        }
    }

    @Override
    public void cleanup() {
        client().close();
    }

    @Override
    public Status read(String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
        return attempt(() -> {
            Map<String, String> rows = fields == null
                    ? allRows(keyOf(table, key))
                    : client().call(new KeyValueStore.GetRows(keyOf(table, key), List.copyOf(fields)));
            rows.forEach((field, text) -> result.put(field, new ByteArrayByteIterator(text.getBytes(ISO_8859_1))));
            // YCSB's integrity check looks only at the fields that came back, so a lost one must show here.
            boolean whole = fields == null ? !rows.isEmpty() : rows.size() == fields.size();
            return whole ? Status.OK : Status.NOT_FOUND;
        });
    }

    @Override
    public Status update(String table, String key, Map<String, ByteIterator> values) {
        SortedMap<String, String> rows = new TreeMap<>();
        // This charset has one character for each byte, so any value survives.
        values.forEach((field, bytes) -> rows.put(field, new String(bytes.toArray(), ISO_8859_1)));
        return attempt(() -> {
            client().call(new KeyValueStore.PutRows(keyOf(table, key), rows));
            return Status.OK;
        });
    }

    @Override
    public Status insert(String table, String key, Map<String, ByteIterator> values) {
        return update(table, key, values);
    }

    /** Takes two commands, so a field that is added between them stays. */
    @Override
    public Status delete(String table, String key) {
        return attempt(() -> {
            List<String> fields = List.copyOf(allRows(keyOf(table, key)).keySet());
            client().call(new KeyValueStore.DeleteRows(keyOf(table, key), fields));
            return Status.OK;
        });
    }

    @Override
    @SuppressWarnings("NonApiType") // The signature is YCSB's.
    public Status scan(
            String table,
            String startKey,
            int records,
            @Nullable Set<String> fields,
            Vector<HashMap<String, ByteIterator>> result) {
        return NO_KEY_ORDER;
    }

    private Map<String, String> allRows(String key) {
        return client().call(new KeyValueStore.Scan(key, "", null, Integer.MAX_VALUE));
    }

    private Client client() {
        return requireNonNull(client, "YCSB calls init() first.");
    }

    private static String keyOf(String table, String key) {
        return table + "/" + key;
    }

    /** Never retries: surviving a fault is up to the client, and is what this suite tests. */
    private static Status attempt(Supplier<Status> operation) {
        try {
            return operation.get();
        } catch (RookeryException e) {
            LOG.warn("An operation failed.", e);
            return Status.ERROR;
        }
    }
}
