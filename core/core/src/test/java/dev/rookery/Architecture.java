package dev.rookery;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.lang.conditions.ArchConditions.be;
import static com.tngtech.archunit.lang.conditions.ArchConditions.not;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchRule;
import dev.rookery.internal.dispatch.AbortTable;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.state.ReplicatedState;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.regex.Pattern;

/** The rules that hold in every module of the runtime. */
public final class Architecture {
    public static final ArchRule NO_JAVA_SERIALIZATION =
            noClasses().should().dependOnClassesThat(belongToAnyOf(ObjectInputStream.class, ObjectOutputStream.class));

    public static final ArchRule NO_STATIC_MUTABLE_STATE = fields().that()
            .areStatic()
            // A buffer of each thread's own, whose content no encoding depends on.
            .and()
            .doNotHaveFullName("dev.rookery.internal.codec.TypeCodec.SCRATCH")
            .should()
            .beFinal()
            .andShould(not(be(describe("a mutable holder", Architecture::isMutableHolder))));

    /** Tasks run on workers. */
    public static final ArchRule TASKS_HOLD_NO_LOOP_STATE = noClasses()
            .that()
            .areAssignableTo(CommandTask.class)
            .should()
            .dependOnClassesThat(belongToAnyOf(
                    AbortTable.class,
                    CurrentPlacement.class,
                    Dispatcher.class,
                    ReplicaContext.class,
                    ReplicatedState.class,
                    SessionTable.class));

    private static final Pattern WORLD = Pattern.compile("""
            io\\.netty\\..*|java\\.net\\.(?!URI).*|java\\.nio\\.(file|channels)\\..*|java\\.io\\.(File|RandomAccessFile).*\
            |java\\.lang\\.Thread|java\\.util\\.Timer|java\\.time\\.Clock|java\\.security\\.SecureRandom\
            |java\\.util\\.concurrent\\.(Executors|.*ExecutorService|.*PoolExecutor|ForkJoinPool|ThreadLocalRandom)\
            |java\\.util\\.concurrent\\.locks\\.LockSupport""");

    private static final Pattern WORLDLY_CALL = Pattern.compile("""
            java\\.lang\\.System\\.(currentTimeMillis|nanoTime)\\(.*|java\\.time\\.\\w+\\.now\\(.*\
            |java\\.util\\.Random\\.<init>\\(\\)|java\\.lang\\.Math\\.random\\(\\)|java\\.util\\.UUID\\.randomUUID\\(\\)\
            |java\\.util\\.concurrent\\.CompletableFuture\\.(\\w+Async|orTimeout|completeOnTimeout)\\(.*""");

    private static final Pattern MUTABLE_HOLDER = Pattern.compile(
            "java\\.util\\.concurrent\\..*|java\\.lang\\.(ThreadLocal|StringBuilder)|java\\.util\\.(Random|(Array|Linked|Hash|Tree).*)");

    private Architecture() {}

    /** The main code of the module that holds this class. */
    public static JavaClasses moduleOf(Class<?> member) {
        return new ClassFileImporter()
                .importUrl(member.getProtectionDomain().getCodeSource().getLocation());
    }

    /** So that a simulator can run these classes. */
    public static ArchRule noSocketsFilesThreadsClocksOrChance(DescribedPredicate<JavaClass> protocol) {
        return noClasses()
                .that(protocol)
                .should()
                .dependOnClassesThat(describe(
                        "reach the world", type -> WORLD.matcher(type.getName()).matches()))
                .orShould()
                .accessTargetWhere(
                        describe("it reads a clock, draws by chance or starts a thread", Architecture::isWorldly));
    }

    private static boolean isWorldly(JavaAccess<?> access) {
        return WORLDLY_CALL.matcher(access.getTarget().getFullName()).matches();
    }

    /** By its type, or by what its class constructs while it sets its static fields. */
    private static boolean isMutableHolder(JavaField field) {
        return MUTABLE_HOLDER.matcher(field.getRawType().getName()).matches()
                || field.getOwner().getStaticInitializer().stream()
                        .flatMap(initializer -> initializer.getConstructorCallsFromSelf().stream())
                        .anyMatch(call -> MUTABLE_HOLDER
                                .matcher(call.getTargetOwner().getName())
                                .matches());
    }
}
