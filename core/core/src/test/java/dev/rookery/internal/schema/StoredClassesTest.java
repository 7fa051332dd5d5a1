package dev.rookery.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.rookery.CommandFailedException;
import dev.rookery.MigratedFrom;
import dev.rookery.PRObject;
import dev.rookery.WireName;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.codec.TypeCodec;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What a new release may do to a class whose objects are stored. */
class StoredClassesTest {
    enum Tier {
        BASIC,
        GOLD
    }

    enum Premium {
        BASIC,
        PREMIUM
    }

    enum Aliased {
        BASIC,
        @JsonAlias("GOLD")
        PREMIUM,
        PLATINUM
    }

    @WireName("Account")
    static class First extends PRObject {
        long cents;
        String email;
        Tier tier;
    }

    @WireName("Account")
    static class Added extends PRObject {
        long cents;
        String email;
        Tier tier;
        String country = "CH";
    }

    @WireName("Account")
    static class Renamed extends PRObject {
        long balance;
        String email;
        Tier tier;
    }

    @WireName("Account")
    static class Removed extends PRObject {
        long cents;
        Tier tier;
    }

    @WireName("Account")
    static class Narrowed extends PRObject {
        int cents;
        String email;
        Tier tier;
    }

    @WireName("Account")
    static class ToList extends PRObject {
        long cents;
        List<String> email;
        Tier tier;
    }

    @WireName("Account")
    static class ConstantRenamed extends PRObject {
        long cents;
        String email;
        Premium tier;
    }

    @WireName("Account")
    static class Merged extends PRObject {
        long cents;

        @JsonAlias("tier")
        String email;
    }

    @WireName("Account")
    @JsonIgnoreProperties(ignoreUnknown = true)
    static class Careless extends PRObject {
        long balance;
        String email;
        Tier tier;
    }

    @WireName("Account")
    @JsonIgnoreProperties("email")
    static class Declared extends PRObject {
        @JsonAlias("cents")
        BigDecimal balance;

        Aliased tier;
    }

    @WireName("Account")
    static class Retired extends PRObject {
        BigDecimal balance;
        Aliased tier;
    }

    @WireName("Account")
    static class Converted extends PRObject {
        long cents;
        List<String> email;
        Tier tier;

        @MigratedFrom(field = "email")
        static List<String> email(String old) {
            return List.of(old.split(","));
        }
    }

    @WireName("Account")
    static class Second extends PRObject {
        record Before(long cents, String email, Tier tier) {}

        long cents;
        String owner;

        @MigratedFrom(version = 1)
        static Second from(Before old) {
            Second account = new Second();
            account.cents = old.cents() * 10;
            account.owner = old.email().substring(0, old.email().indexOf('@'));
            return account;
        }
    }

    private final Release.Partition partition = new Release.Partition();
    private final Release first = activated(First.class);

    StoredClassesTest() {
        first.change(First.class, account -> {
            account.cents = 12_345;
            account.email = "a@x";
            account.tier = Tier.GOLD;
        });
    }

    static Stream<Arguments> undeclared() {
        return Stream.of(
                arguments(
                        Renamed.class,
                        "Account.cents is gone. If it was renamed, mark the new field @JsonAlias(\"cents\")"),
                arguments(Careless.class, "@JsonAlias(\"cents\")"),
                arguments(Removed.class, "mark the class @JsonIgnoreProperties(\"email\")"),
                arguments(Narrowed.class, "@MigratedFrom(field = \"cents\") static int cents(long old)"),
                arguments(ToList.class, "@MigratedFrom(field = \"email\") static List<String> email(String old)"),
                arguments(
                        ConstantRenamed.class,
                        "Premium.GOLD is gone. Mark the constant that takes its place @JsonAlias(\"GOLD\")"),
                arguments(Merged.class, "would take both \"email\" and \"tier\""));
    }

    @ParameterizedTest
    @MethodSource("undeclared")
    void anUndeclaredChangeIsRefusedWithTheLineThatDeclaresIt(Class<?> next, String advice) {
        assertThat(new Release(next).executor.compatibility().problems(partition.schema))
                .anySatisfy(problem -> assertThat(problem).contains(advice));
    }

    @Test
    void declaredChangesNeedNoScanAndLeaveAnObjectAsItIsUntilItIsWritten() {
        ByteSlice before = partition.stored("");
        assertThat(new Release(Declared.class).executor.compatibility().needsScan(partition.schema))
                .isFalse();

        Declared account = activated(Declared.class).get(Declared.class);

        assertThat(account.balance).isEqualTo("12345");
        assertThat(account.tier).isEqualTo(Aliased.PREMIUM);
        assertThat(partition.stored("")).isEqualTo(before);
    }

    @Test
    void aDeclarationCanGoOnceNoObjectNeedsIt() {
        Release declared = activated(Declared.class);
        assertThat(String.join(" ", partition.activate(new Release(Retired.class))))
                .contains("the key \"k\"", "@JsonAlias(\"cents\")", "@JsonIgnoreProperties(\"email\")");

        declared.change(Declared.class, account -> {});

        assertThat(activated(Retired.class).get(Retired.class).balance).isEqualTo("12345");
    }

    @Test
    void aFieldIsConvertedOnce() {
        Release converted = activated(Converted.class);
        converted.change(Converted.class, account -> assertThat(account.email).containsExactly("a@x"));

        assertThat(converted.get(Converted.class).email).containsExactly("a@x");
        assertThat(converted.schema().toString())
                .contains("email: String migrates-to email#2", "email#2: List<String>");
    }

    @WireName("Account")
    static class ConvertedAgain extends PRObject {
        long cents;
        int email;
        Tier tier;

        @MigratedFrom(field = "email#2")
        static int email(List<String> old) {
            return old.size();
        }
    }

    @Test
    void aSecondMigrationOfAFieldReplacesTheFirstOnlyOnceNoObjectNeedsThat() {
        Release converted = activated(Converted.class);
        assertThat(partition.activate(new Release(ConvertedAgain.class)))
                .first()
                .asString()
                .contains("Account.email holds");

        converted.change(Converted.class, account -> {});

        assertThat(activated(ConvertedAgain.class).get(ConvertedAgain.class).email)
                .isOne();
    }

    @WireName("Account")
    static class Constructed extends PRObject {
        long cents;

        Constructed() {}

        @JsonCreator
        Constructed(@JsonProperty("cents") long cents) {
            this.cents = cents;
        }
    }

    @Test
    void aClassWithACreatorKeepsUnknownFieldsToo() {
        TypeCodec codec = TypeCodec.stored(Constructed.class);
        Decoder stored = new Decoder(partition.stored(""));
        stored.text();

        assertThat(codec.encodeChecked(codec.decodeObject(stored.rest(), null), null))
                .isEqualTo(partition.stored(""));
    }

    @Test
    void aClassMigratesWhenItIsTouchedAndNotAgainOnceWritten() {
        Release second = activated(Second.class);
        assertThat(second.get(Second.class).owner).isEqualTo("a");

        second.change(Second.class, account -> account.cents++);

        assertThat(second.get(Second.class).cents).isEqualTo(123_451);
        assertThat(partition.activate(first))
                .anySatisfy(problem -> assertThat(problem).contains("version 2"));
    }

    @Test
    void aMigrationThatThrowsFailsOnlyTheCommandAndTheEarlierReleaseCanComeBack() {
        first.change(First.class, account -> account.email = "none");
        Release second = activated(Second.class);

        assertThatThrownBy(() -> second.get(Second.class))
                .isInstanceOf(CommandFailedException.class)
                .hasMessageContaining("the migration Second.from threw");
        assertThat(partition.activate(first)).isEmpty();
    }

    @Test
    void anEarlierReleaseKeepsAnAddedFieldForTheLaterOne() {
        Release added = activated(Added.class);
        assertThat(added.get(Added.class).country).isEqualTo("CH");
        added.change(Added.class, account -> account.country = "BR");

        assertThat(first.executor.compatibility().needsScan(partition.schema)).isFalse();
        assertThat(partition.activate(first)).isEmpty();
        assertThat(first.get(First.class).cents).isEqualTo(12_345);
        first.change(First.class, account -> account.cents++);

        assertThat(partition.schema.toString()).contains("country: String kept");
        assertThat(partition.activate(new Release(First.class, Tier.class))).isEmpty();
        assertThat(partition.activate(added)).isEmpty();
        assertThat(added.get(Added.class)).extracting("cents", "country").containsExactly(12_346L, "BR");
    }

    @WireName("Account")
    @JsonIgnoreProperties("email")
    static class Swapped extends PRObject {
        long cents;
        Tier tier;
        String phone = "1";
    }

    @Test
    void anEarlierReleaseKeepsAnAddedFieldAlsoIfAnotherWasDropped() {
        Release swapped = activated(Swapped.class);
        swapped.change(Swapped.class, account -> account.phone = "2");

        assertThat(partition.activate(first)).isEmpty();
        first.change(First.class, account -> assertThat(account.email).isNull());

        assertThat(partition.activate(swapped)).isEmpty();
        assertThat(swapped.get(Swapped.class).phone).isEqualTo("2");
    }

    @Test
    void aKeptFieldCannotComeBackWithAnotherType() {

        activated(Added.class).change(Added.class, account -> {});
        partition.activate(first);

        assertThat(partition.activate(new Release(OtherCountry.class)))
                .last()
                .asString()
                .contains("Account.country had the type String");
        assertThat(first.schema().with(partition.schema).toString()).contains("country: String kept");
    }

    @WireName("Account")
    static class OtherCountry extends PRObject {
        long cents;
        String email;
        Tier tier;
        int country;
    }

    @Test
    void goingBackFromARenameWorksUntilAnObjectHasTheNewName() {
        Release declared = activated(Declared.class);
        assertThat(partition.activate(first)).isEmpty();

        partition.activate(declared);
        declared.change(Declared.class, account -> {});

        assertThat(partition.activate(first)).first().asString().contains("earlier release", "\"k\"", "Account.");
    }

    @Test
    void aClassCanGoOnceItsObjectsHave() {
        assertThat(partition.activate(new Release())).last().asString().contains("@WireName(\"Account\")");

        first.remove();

        assertThat(partition.activate(new Release())).isEmpty();
    }

    @Test
    void onlyTheLaterReleaseReadsAllAndItsAddedFieldFitsTheEarlier() {
        Release added = activated(Added.class);
        added.change(Added.class, account -> {});
        assertThat(added.schema().canRead(first.schema())).isTrue();
        assertThat(first.schema().canRead(added.schema())).isFalse();
        assertThat(added.schema().fit("", partition.stored(""), first.schema()).whyNot())
                .isNull();

        Release converted = new Release(Converted.class);
        assertThat(converted
                        .schema()
                        .fit("", TypeCodec.stored(Converted.class).encodeNamed(new Converted()), first.schema())
                        .whyNot())
                .contains("Account.email#2");
    }

    @WireName("Account")
    static class RenamedAndAdded extends PRObject {
        @JsonAlias("cents")
        long balance = 9;

        String country = "BR";
        String email = "b@y";
        Aliased tier = Aliased.PREMIUM;
    }

    @WireName("Account")
    static class InFrancs extends PRObject {
        long francs;
        String email;
        Tier tier;

        @MigratedFrom(field = "cents")
        static long francs(long cents) {
            return cents / 100;
        }
    }

    @Test
    void aRenamedFieldOrConstantFitsAnEarlierPartitionUnderItsFormerNameButAMigratedOneDoesNot() {
        ByteSlice written = TypeCodec.stored(RenamedAndAdded.class).encodeNamed(new RenamedAndAdded());
        ServiceSchema renamed = new Release(RenamedAndAdded.class).schema();

        Decoder fitted = new Decoder(renamed.fit("", written, first.schema()).bytes());
        assertThat(fitted.text()).isEqualTo("Account");
        ByteSlice fields = fitted.rest();

        assertThat(TypeCodec.stored(First.class).decodeObject(fields, null))
                .extracting("cents", "email", "tier")
                .containsExactly(9L, "b@y", Tier.GOLD);
        assertThat(TypeCodec.stored(RenamedAndAdded.class).decodeObject(fields, null))
                .usingRecursiveComparison()
                .isEqualTo(new RenamedAndAdded());
        assertThat(new Release(InFrancs.class)
                        .schema()
                        .fit("", TypeCodec.stored(InFrancs.class).encodeNamed(new InFrancs()), first.schema())
                        .whyNot())
                .contains("Account.francs");
    }

    @Test
    @SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // The codec finds them.
    void aMisplacedMigrationIsRefusedAtOnce() {
        record NoSuchField(int a) {
            @MigratedFrom(field = "b")
            static int c(int b) {
                return b;
            }
        }
        record Neither(int a) {
            @MigratedFrom
            static int a(long b) {
                return 0;
            }
        }
        record Itself(int a) {
            @MigratedFrom(version = 1)
            static Itself from(Itself old) {
                return old;
            }
        }
        Map.of(
                        NoSuchField.class,
                        "no field has its name",
                        Neither.class,
                        "either a field or a version",
                        Itself.class,
                        "not another class")
                .forEach((type, words) -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> TypeCodec.stored(type))
                        .withMessageContaining(words));
    }

    private Release activated(Class<?> type) {
        Release release = new Release(type);
        assertThat(partition.activate(release)).isEmpty();
        return release;
    }
}
