package dev.rookery.internal.codehash;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.shop.Shop;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

class CodeHashTest {
    private static final String SHOP = "com/example/shop/Shop";

    @TempDir
    Path directory;

    private int jars;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "$Service",
                "$Buy",
                "$Order",
                "$InGenericField",
                "$InAnnotation",
                "$HelpersHelper",
                "$InList",
                "$InMutableField",
                "$InConcurrentMap",
                "$CapturedByHandler",
                "$InLambda",
                "$BehindProxy",
                "$Provider"
            })
    void aChangeInAClassThatTheServiceCanReachMakesAnotherBuild(String nested) throws Exception {
        assertThat(buildOf(changed(nested), 0)).isNotEqualTo(buildOf(files(), 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "$Unused", "$InTransientField"})
    void theRestOfTheApplicationIsNoPartOfTheBuild(String nested) throws Exception {
        assertThat(buildOf(changed(nested), 0)).isEqualTo(buildOf(files(), 0));
    }

    @Test
    void aJarsNameOrderAndTimesAreNoPartOfTheBuild() throws Exception {
        Map<String, byte[]> reversed = new TreeMap<>(Comparator.reverseOrder());
        reversed.putAll(files());

        assertThat(buildOf(reversed, 1_700_000_000_000L)).isEqualTo(buildOf(files(), 0));
    }

    @Test
    void theServiceVersionIsPartOfTheBuild() {
        final class Versioned extends StateMachine {
            final int version;

            Versioned(int version) {
                this.version = version;
            }

            @Override
            protected int serviceVersion() {
                return version;
            }
        }
        assertThat(build(new Versioned(1)))
                .isPositive()
                .isEqualTo(build(new Versioned(1)))
                .isNotEqualTo(build(new Versioned(2)));
    }

    @Test
    void theReferencesInAClassFileOfALaterJavaAreFound() throws IOException {
        byte[] helper = files().get(SHOP + "$Helper.class");
        helper[7] = 120;

        assertThat(ClassReferences.in(helper, null).names()).contains(SHOP + "$HelpersHelper");
    }

    @Test
    void theSearchEndsAtItsBound() {
        CodeScope scope = new CodeScope(Shop.Service.class);
        Set<Class<?>> roots = Set.of(Shop.Service.class);

        assertThat(CodeHash.search(scope, roots, 2).hash())
                .isNotEqualTo(CodeHash.search(scope, roots, 1).hash())
                .isNotEqualTo(
                        CodeHash.search(scope, roots, CodeHash.MAX_CLASSES).hash());
    }

    @Test
    void theBundledServicesCountAsServicesAndTheLibraryAndTheJdkDoNot() {
        CodeScope scope = new CodeScope(Shop.Service.class);

        assertThat(Set.of("dev/rookery/apps/kv/KeyValueStore", "dev/rookery/internal/volery/tree/Tree", "Unpackaged"))
                .allMatch(scope::covers);
        assertThat(Set.of("dev/rookery/Table", "dev/rookery/internal/bytes/Hashes", "javax/crypto/Mac"))
                .noneMatch(scope::covers);
    }

    @Test
    void aFunctionsHashCoversTheValuesThatItHolds() {
        record Shifted(int shift) implements PartitioningOracle {
            @Override
            public int slot(String key) {
                return key.length() + shift;
            }
        }
        assertThat(CodeHash.ofFunction(new Shifted(1)))
                .isEqualTo(CodeHash.ofFunction(new Shifted(1)))
                .isNotEqualTo(CodeHash.ofFunction(new Shifted(2)));
    }

    private static long build(StateMachine service) {
        return new CommandExecutor(service, new SizeLimits(1 << 20)).build();
    }

    private static Map<String, byte[]> files() throws IOException {
        Map<String, byte[]> files = new TreeMap<>();
        for (Class<?> type : Shop.class.getNestMembers()) {
            String name = CodeScope.internalName(type) + ".class";
            try (InputStream in = type.getResourceAsStream("/" + name)) {
                files.put(name, in.readAllBytes());
            }
        }
        files.put(
                "META-INF/services/" + Shop.Tax.class.getName(),
                (Shop.Provider.class.getName() + " # the only one\n").getBytes(UTF_8));
        return files;
    }

    /** The application's files, where one class has a further method. */
    private static Map<String, byte[]> changed(String nested) throws IOException {
        Map<String, byte[]> files = files();
        ClassReader reader = new ClassReader(files.get(SHOP + nested + ".class"));
        ClassWriter writer = new ClassWriter(0);
        reader.accept(
                new ClassVisitor(Opcodes.ASM9, writer) {
                    @Override
                    public void visitEnd() {
                        visitMethod(Opcodes.ACC_STATIC | Opcodes.ACC_NATIVE, "added", "()V", null, null);
                    }
                },
                0);
        files.put(SHOP + nested + ".class", writer.toByteArray());
        return files;
    }

    private long buildOf(Map<String, byte[]> files, long timeMillis) throws Exception {
        Path jar = directory.resolve("shop-" + ++jars + ".jar");
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                ZipEntry entry = new ZipEntry(file.getKey());
                entry.setTime(timeMillis);
                out.putNextEntry(entry);
                out.write(file.getValue());
            }
        }
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, new WithoutShop())) {
            Object shop =
                    loader.loadClass(Shop.class.getName()).getConstructor().newInstance();
            return build((StateMachine) ((Supplier<?>) shop).get());
        }
    }

    /** The test's own classes, other than the application's. */
    private static final class WithoutShop extends ClassLoader {
        WithoutShop() {
            super(CodeHashTest.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith(Shop.class.getName())) {
                throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
        }

        @Override
        public URL getResource(String name) {
            return name.startsWith(SHOP) ? null : super.getResource(name);
        }
    }
}
