package dev.rookery.internal.codehash;

import dev.rookery.internal.bytes.Hashes;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * The system properties and environment variables that a service's own classes name. A name often reaches the JDK
 * through a helper, so every constant text counts as a name once any of these classes reads a setting of that kind.
 */
final class NamedSettings {
    private static final int MAX_NAME_CHARS = 200;

    private static final Set<String> PROPERTY_READERS = Set.of(
            "java/lang/System.getProperty",
            "java/lang/System.getProperties",
            "java/lang/Boolean.getBoolean",
            "java/lang/Integer.getInteger",
            "java/lang/Long.getLong");

    /** The bound on the classes that a {@link CodeHash} reads bounds the set. */
    private final Set<String> names = new HashSet<>();

    private boolean readsProperties;
    private boolean readsEnvironment;

    /** Collects from the method. A main method is left out, since it reads what is the node's own, such as its name. */
    MethodVisitor visiting(String method, MethodVisitor next) {
        if (method.equals("main") || method.startsWith("lambda$main$")) {
            return next;
        }
        return new MethodVisitor(Opcodes.ASM9, next) {
            @Override
            public void visitLdcInsn(Object constant) {
                if (constant instanceof String text && !text.isEmpty() && text.length() <= MAX_NAME_CHARS) {
                    names.add(text);
                }
                super.visitLdcInsn(constant);
            }

            @Override
            public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
                readsProperties |= PROPERTY_READERS.contains(owner + "." + name);
                readsEnvironment |= owner.equals("java/lang/System") && name.equals("getenv");
                super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
            }
        };
    }

    /** A hash of the values that the names have in this process. Each value's hash is also put into the map. */
    long hashOfValues(Map<String, Long> byName) {
        return Hashes.of(
                readsProperties ? hashOfValues("the system property ", System::getProperty, byName) : 0,
                readsEnvironment ? hashOfValues("the environment variable ", System::getenv, byName) : 0);
    }

    private long hashOfValues(String kind, UnaryOperator<String> source, Map<String, Long> byName) {
        long sum = 0;
        for (String name : names) {
            String value = source.apply(name);
            if (value != null) {
                long hash = Hashes.of(SettingsHash.ofText(name), SettingsHash.ofText(value));
                byName.put(kind + name, hash);
                sum += hash;
            }
        }
        return sum;
    }
}
