package dev.rookery.internal.codehash;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.TypePath;
import org.objectweb.asm.signature.SignatureReader;
import org.objectweb.asm.signature.SignatureVisitor;

/**
 * The classes whose code one class file can lead to: those that its instructions use, its supertypes and permitted
 * subclasses, and those that a codec finds in its fields and annotations. The classes around it and nested in it are
 * not among them unless it uses them, so a service can be nested in a large application.
 */
final class ClassReferences extends ClassVisitor {
    private static final int VERSION_OFFSET = 6;

    private final Set<String> names = new LinkedHashSet<>();
    private final Set<String> literals = new LinkedHashSet<>();
    private final Set<String> assertionSwitches = new LinkedHashSet<>();
    private final Annotations annotations = new Annotations();
    private final Signatures signatures = new Signatures();

    private final @Nullable NamedSettings settings;

    private String className = "";

    private ClassReferences(@Nullable NamedSettings settings) {
        super(Opcodes.ASM9);
        this.settings = settings;
    }

    /** @param settings collects the settings that the class names, unless it is null */
    static ClassReferences in(byte[] classFile, @Nullable NamedSettings settings) {
        ClassReferences references = new ClassReferences(settings);
        try {
            // ASM refuses the files of a later Java than it knows, although their references have the same form.
            byte[] known = classFile.clone();
            known[VERSION_OFFSET] = 0;
            known[VERSION_OFFSET + 1] = Opcodes.V17;
            new ClassReader(known).accept(references, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
        } catch (RuntimeException unreadable) {
            // The file's own bytes still count, and so do the references that came before the unreadable part.
        }
        return references;
    }

    /** In the order of the file. */
    Set<String> names() {
        return names;
    }

    /** The classes that the code names as {@code X.class}. */
    Set<String> literals() {
        return literals;
    }

    /** The classes whose assertion status the code asks for. For an {@code assert}, that is the outermost class. */
    Set<String> assertionSwitches() {
        return assertionSwitches;
    }

    @Override
    public void visit(
            int version,
            int access,
            String name,
            @Nullable String signature,
            @Nullable String superName,
            String[] interfaces) {
        className = name;
        if (superName != null) {
            add(superName);
        }
        for (String implemented : interfaces) {
            add(implemented);
        }
        if (signature != null) {
            new SignatureReader(signature).accept(signatures);
        }
    }

    @Override
    public void visitPermittedSubclass(String subclass) {
        add(subclass);
    }

    @Override
    public AnnotationVisitor visitAnnotation(String descriptor, boolean visible) {
        return annotations;
    }

    @Override
    public FieldVisitor visitField(
            int access, String name, String descriptor, @Nullable String signature, @Nullable Object value) {
        new SignatureReader(signature == null ? descriptor : signature).acceptType(signatures);
        return new Fields();
    }

    @Override
    public MethodVisitor visitMethod(
            int access, String name, String descriptor, @Nullable String signature, String @Nullable [] exceptions) {
        return settings == null ? new Methods() : settings.visiting(name, new Methods());
    }

    private void add(String name) {
        if (name.startsWith("[")) {
            new SignatureReader(name).acceptType(signatures);
        } else {
            names.add(name);
        }
    }

    private void addConstant(Object constant) {
        if (constant instanceof Type type && type.getSort() == Type.OBJECT) {
            names.add(type.getInternalName());
            literals.add(type.getInternalName());
        } else if (constant instanceof Type type && type.getSort() == Type.ARRAY) {
            add(type.getInternalName());
        } else if (constant instanceof Handle handle) {
            add(handle.getOwner());
        } else if (constant instanceof ConstantDynamic dynamic) {
            addConstant(dynamic.getBootstrapMethod());
            for (int i = 0; i < dynamic.getBootstrapMethodArgumentCount(); i++) {
                addConstant(dynamic.getBootstrapMethodArgument(i));
            }
        }
    }

    private final class Signatures extends SignatureVisitor {
        Signatures() {
            super(Opcodes.ASM9);
        }

        @Override
        public void visitClassType(String name) {
            names.add(name);
        }
    }

    private final class Annotations extends AnnotationVisitor {
        Annotations() {
            super(Opcodes.ASM9);
        }

        @Override
        public void visit(@Nullable String name, Object value) {
            addConstant(value);
        }

        @Override
        public AnnotationVisitor visitAnnotation(@Nullable String name, String descriptor) {
            return this;
        }

        @Override
        public AnnotationVisitor visitArray(@Nullable String name) {
            return this;
        }
    }

    private final class Fields extends FieldVisitor {
        Fields() {
            super(Opcodes.ASM9);
        }

        @Override
        public AnnotationVisitor visitAnnotation(String descriptor, boolean visible) {
            return annotations;
        }

        @Override
        public AnnotationVisitor visitTypeAnnotation(
                int typeRef, @Nullable TypePath path, String descriptor, boolean visible) {
            return annotations;
        }
    }

    private final class Methods extends MethodVisitor {
        /** The class that the method has named last, or else its own. */
        private String lastLiteral = className;

        Methods() {
            super(Opcodes.ASM9);
        }

        @Override
        public AnnotationVisitor visitAnnotation(String descriptor, boolean visible) {
            return annotations;
        }

        @Override
        public void visitTypeInsn(int opcode, String type) {
            add(type);
        }

        @Override
        public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
            add(owner);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            add(owner);
            if (owner.equals("java/lang/Class") && name.equals("desiredAssertionStatus")) {
                assertionSwitches.add(lastLiteral);
            }
        }

        @Override
        public void visitLdcInsn(Object constant) {
            addConstant(constant);
            if (constant instanceof Type type && type.getSort() == Type.OBJECT) {
                lastLiteral = type.getInternalName();
            }
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
            addConstant(bootstrap);
            for (Object argument : arguments) {
                addConstant(argument);
            }
        }
    }
}
