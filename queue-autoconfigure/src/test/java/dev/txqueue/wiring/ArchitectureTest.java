package dev.txqueue.wiring;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.txqueue.JsonPayloadCodec;
import dev.txqueue.Outbox;
import dev.txqueue.internal.Store;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {

    private static final JavaClasses ENGINE = new ClassFileImporter()
            .importUrl(Outbox.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(ENGINE);
    }

    @Test
    void sendingAndWorkingAreIndependent() {
        slices().matching("dev.txqueue.internal.(send|worker)..")
                .should()
                .notDependOnEachOther()
                .check(ENGINE);
    }

    @Test
    void theApiShowsNothingInternal() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.txqueue", "dev.txqueue.observation")
                .and(not(belongToAnyOf(JsonPayloadCodec.class)))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..internal..")
                .check(ENGINE);
    }

    @Test
    void eachLayerUsesOnlyThoseBelow() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("plumbing")
                .definedBy(internal("jdbc", "loop", "policy", "payload", "json", "pool", "transaction"))
                .layer("values")
                .definedBy(internal("message", "handler"))
                .layer("store")
                .definedBy(internal("store", "schema"))
                .layer("engine")
                .definedBy(internal("send", "schedule", "delivery", "worker", "receive"))
                .layer("features")
                .definedBy(internal("listener", "workflow", "event", "relay", "inbox", "broker", "admin"))
                .layer("web")
                .definedBy(internal("web"))
                .whereLayer("plumbing")
                .mayNotAccessAnyLayer()
                .whereLayer("values")
                .mayOnlyAccessLayers("plumbing")
                .whereLayer("store")
                .mayOnlyAccessLayers("plumbing", "values")
                .whereLayer("engine")
                .mayOnlyAccessLayers("plumbing", "values", "store")
                .whereLayer("web")
                .mayOnlyAccessLayers("plumbing")
                .whereLayer("web")
                .mayNotBeAccessedByAnyLayer()
                .check(ENGINE);
    }

    @Test
    void aDatabasesPartIsReachedThroughItsDialect() {
        String[] databases = internal("store.postgres", "store.mysql", "store.h2", "store.portable");
        noClasses()
                .that()
                .resideOutsideOfPackages(databases)
                .and()
                .resideOutsideOfPackages(internal("schema"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(databases)
                .check(ENGINE);
    }

    @Test
    void onlyWiringIsHandedTheWholeStore() {
        classes()
                .that()
                .belongToAnyOf(Store.class)
                .should()
                .onlyHaveDependentClassesThat(resideInAPackage("..autoconfigure..")
                        .or(belongToAnyOf(Store.class))
                        .or(nameMatching(".*\\.(Workers|WorkerRun)")))
                .check(ENGINE);
    }

    @Test
    void onlyTheAutoConfigurationKnowsBoot() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.txqueue.autoconfigure..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.springframework.boot..")
                .check(ENGINE);
    }

    private static String[] internal(String... packages) {
        return Stream.of(packages)
                .map(name -> "dev.txqueue.internal." + name + "..")
                .toArray(String[]::new);
    }
}
