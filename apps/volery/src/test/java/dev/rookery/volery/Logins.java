package dev.rookery.volery;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.server.auth.DigestLoginModule;

/** The JAAS sections of this JVM, from which ZooKeeper's own server and clients take their logins. */
final class Logins extends Configuration {
    private static final String DIGEST_MODULE = DigestLoginModule.class.getName();
    private static final Map<String, AppConfigurationEntry> SECTIONS = new ConcurrentHashMap<>(
            Map.of("Server", entry(DIGEST_MODULE, Map.of("user_ann", "ann's", "user_bob", "bob's"))));

    private Logins() {}

    static void install() {
        System.setProperty("zookeeper.fips-mode", "false");
        Configuration.setConfiguration(new Logins());
    }

    /** Writes the section of ZooKeeper's server for a gateway. */
    static Path serverFile(Path directory) throws IOException {
        return Files.writeString(
                directory.resolve("jaas.conf"),
                "Server { " + DIGEST_MODULE + " required user_ann=\"ann's\" user_bob=\"bob's\"; };");
    }

    static ZKClientConfig digest(String user, String password) {
        return client(DIGEST_MODULE, Map.of("username", user, "password", password));
    }

    static ZKClientConfig client(String module, Map<String, String> options) {
        install();
        String section = UUID.randomUUID().toString();
        SECTIONS.put(section, entry(module, options));
        ZKClientConfig config = new ZKClientConfig();
        config.setProperty(ZKClientConfig.LOGIN_CONTEXT_NAME_KEY, section);
        config.setProperty("zookeeper.fips-mode", "false");
        return config;
    }

    @Override
    public AppConfigurationEntry[] getAppConfigurationEntry(String section) {
        return SECTIONS.containsKey(section) ? new AppConfigurationEntry[] {SECTIONS.get(section)} : null;
    }

    private static AppConfigurationEntry entry(String module, Map<String, String> options) {
        return new AppConfigurationEntry(module, AppConfigurationEntry.LoginModuleControlFlag.REQUIRED, options);
    }
}
