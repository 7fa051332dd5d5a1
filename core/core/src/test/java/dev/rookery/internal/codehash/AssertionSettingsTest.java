package dev.rookery.internal.codehash;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.shop.AssertingShop;
import com.example.shop.Shop;
import dev.rookery.StateMachine;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class AssertionSettingsTest {
    @Test
    void enabledAssertionsAreASettingWithAName() throws Exception {
        CommandExecutor with = start(AssertingShop.class, true);
        CommandExecutor without = start(AssertingShop.class, false);

        assertThat(with.build())
                .isNotEqualTo(without.build())
                .isEqualTo(start(AssertingShop.class, true).build());
        assertThat(BuildId.haveSameCode(with.build(), without.build())).isTrue();
        assertThat(with.settings().describeDifference(without.settings())).isEqualTo(AssertionSettings.NAME);
    }

    @Test
    void aServiceWithoutAssertionsHasOneBuild() throws Exception {
        assertThat(start(Shop.class, true).build())
                .isEqualTo(start(Shop.class, false).build());
    }

    private static CommandExecutor start(Class<?> application, boolean assertions) throws Exception {
        ClassLoader loader = new ApplicationLoader();
        // Without this, the options of the test's JVM would go before the default.
        loader.clearAssertionStatus();
        loader.setDefaultAssertionStatus(assertions);
        Object loaded = loader.loadClass(application.getName()).getConstructor().newInstance();
        return new CommandExecutor((StateMachine) ((Supplier<?>) loaded).get(), new SizeLimits(1 << 20));
    }

    /** Defines the application's classes anew, as another JVM would. */
    private static final class ApplicationLoader extends ClassLoader {
        ApplicationLoader() {
            super(AssertionSettingsTest.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("com.example.")) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
                if (in == null) {
                    throw new ClassNotFoundException(name);
                }
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
