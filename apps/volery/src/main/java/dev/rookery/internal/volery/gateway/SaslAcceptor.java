package dev.rookery.internal.volery.gateway;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.security.URIParameter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.security.auth.Subject;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.auth.kerberos.KerberosKey;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.kerberos.KeyTab;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import javax.security.sasl.AuthorizeCallback;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslException;
import javax.security.sasl.SaslServer;
import org.jspecify.annotations.Nullable;

/**
 * The server's side of SASL, set up by the section {@code Server} of a JAAS file, as in ZooKeeper. The options
 * {@code user_NAME} of ZooKeeper's {@code DigestLoginModule} give the users of DIGEST-MD5. That class is not loaded.
 * The other modules must log in a Kerberos principal, for GSSAPI.
 */
public final class SaslAcceptor {
    private static final String SECTION = "Server";
    private static final String USER_OPTION = "user_";

    /** ZooKeeper's clients put these two into their digests. */
    private static final String DIGEST_PROTOCOL = "zookeeper";

    private static final String DIGEST_SERVER = "zk-sasl-md5";

    private final Map<String, String> passwords = new HashMap<>();
    private final Subject subject = new Subject();
    private final @Nullable KerberosPrincipal principal;
    private final boolean removesHost;
    private final boolean removesRealm;

    /** Reads the file and logs in. An {@link IllegalArgumentException} says what is wrong. */
    public SaslAcceptor(Path jaasFile, boolean removesHost, boolean removesRealm) {
        this.removesHost = removesHost;
        this.removesRealm = removesRealm;
        List<AppConfigurationEntry> kerberos = new ArrayList<>();
        for (AppConfigurationEntry module : section(jaasFile)) {
            if (module.getLoginModuleName().endsWith(".DigestLoginModule") || hasUsers(module)) {
                module.getOptions().forEach((option, value) -> {
                    if (option.startsWith(USER_OPTION)) {
                        passwords.put(option.substring(USER_OPTION.length()), value.toString());
                    }
                });
            } else {
                kerberos.add(module);
            }
        }
        principal = kerberos.isEmpty() ? null : logIn(jaasFile, kerberos);
        if (principal == null && passwords.isEmpty()) {
            throw new IllegalArgumentException(
                    "The section Server of " + jaasFile + " has no user; add an option such as user_ann=\"PASSWORD\".");
        }
    }

    /** Starts an exchange. The protocol names no mechanism, but only GSSAPI has the client send the first bytes. */
    SaslServer newServer(byte[] firstToken) throws SaslException {
        SaslServer server;
        if (firstToken.length == 0) {
            server = Sasl.createSaslServer("DIGEST-MD5", DIGEST_PROTOCOL, DIGEST_SERVER, null, this::answerDigest);
        } else if (principal == null) {
            throw new SaslException("The gateway has no Kerberos principal.");
        } else {
            String service = principal.getName().split("[/@]", 2)[0];
            PrivilegedExceptionAction<SaslServer> create =
                    () -> Sasl.createSaslServer("GSSAPI", service, null, null, this::answerKerberos);
            try {
                server = Subject.doAs(subject, create);
            } catch (PrivilegedActionException e) {
                throw new SaslException(e.getException().getMessage(), e);
            }
        }
        if (server == null) {
            throw new SaslException("This JVM lacks the client's mechanism.");
        }
        return server;
    }

    /** Only the names of the gateway's own realm are shortened, so no other realm can stand in for its users. */
    static String shorten(String name, String ownRealm, boolean removesHost, boolean removesRealm) {
        String realm = "@" + ownRealm;
        // A backslash escapes a separator, so the parts of such a name are not what they seem.
        if (!name.endsWith(realm) || name.contains("\\")) {
            return name;
        }
        String local = name.substring(0, name.length() - realm.length());
        return (removesHost ? local.split("/", 2)[0] : local) + (removesRealm ? "" : realm);
    }

    /** A client is who it has proved to be, whichever identity it asks to act as. */
    private void answerDigest(Callback[] callbacks) {
        String password = null;
        for (Callback callback : callbacks) {
            if (callback instanceof NameCallback name) {
                password = passwords.get(name.getDefaultName());
            } else if (callback instanceof PasswordCallback asked && password != null) {
                asked.setPassword(password.toCharArray());
            } else if (callback instanceof AuthorizeCallback authorize) {
                authorize.setAuthorized(true);
                authorize.setAuthorizedID(authorize.getAuthenticationID());
            }
        }
    }

    private void answerKerberos(Callback[] callbacks) {
        for (Callback callback : callbacks) {
            if (callback instanceof AuthorizeCallback authorize) {
                String realm = Objects.requireNonNull(principal).getRealm();
                authorize.setAuthorized(true);
                authorize.setAuthorizedID(shorten(authorize.getAuthenticationID(), realm, removesHost, removesRealm));
            }
        }
    }

    /** Whether the file has a section {@code Server}. An {@link IllegalArgumentException} says why it cannot be read. */
    public static boolean hasSection(Path jaasFile) {
        return findSection(jaasFile) != null;
    }

    private static boolean hasUsers(AppConfigurationEntry module) {
        return module.getOptions().keySet().stream().anyMatch(option -> option.startsWith(USER_OPTION));
    }

    private static AppConfigurationEntry[] section(Path file) {
        AppConfigurationEntry[] modules = findSection(file);
        if (modules == null) {
            throw new IllegalArgumentException(file + " has no section Server; add one, as for ZooKeeper.");
        }
        return modules;
    }

    private static AppConfigurationEntry @Nullable [] findSection(Path file) {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new IllegalArgumentException("Cannot read " + file + "; name a JAAS file that has a section Server.");
        }
        try {
            return Configuration.getInstance("JavaLoginConfig", new URIParameter(file.toUri()))
                    .getAppConfigurationEntry(SECTION);
        } catch (NoSuchAlgorithmException e) {
            // The parser's message can quote a password, so only its line number is passed on.
            String line = String.valueOf(e.getCause()).replaceFirst("(?s).*?(Line \\d+|$).*", "$1");
            throw new IllegalArgumentException(file + " is not in the syntax of JAAS"
                    + (line.isEmpty() ? "" : " (" + line + ")") + "; check its quotes and semicolons.");
        }
    }

    /** A server needs only its keys, which do not expire, so the login is never renewed. */
    private KerberosPrincipal logIn(Path file, List<AppConfigurationEntry> modules) {
        Configuration configuration = new Configuration() {
            @Override
            public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
                return modules.toArray(AppConfigurationEntry[]::new);
            }
        };
        try {
            new LoginContext(SECTION, subject, null, configuration).login();
        } catch (LoginException e) {
            throw new IllegalArgumentException(
                    "The login with the section Server of " + file + " failed ("
                            + GatewayConnection.printable(e).strip() + "); check its principal and keytab.",
                    e);
        }
        KerberosPrincipal own = subject.getPrincipals(KerberosPrincipal.class).stream()
                .findFirst()
                .orElse(null);
        if (own == null || !hasKeys(own)) {
            throw new IllegalArgumentException(
                    "The section Server of " + file
                            + " gives no Kerberos principal with keys; set principal, keyTab, useKeyTab=true and storeKey=true.");
        }
        return own;
    }

    private boolean hasKeys(KerberosPrincipal own) {
        return !subject.getPrivateCredentials(KerberosKey.class).isEmpty()
                || subject.getPrivateCredentials(KeyTab.class).stream()
                        .anyMatch(keytab -> keytab.getKeys(own).length > 0);
    }
}
