package dev.txqueue.wiring;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.txqueue.Outbox;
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
    void onlyTheAutoConfigurationKnowsBoot() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.txqueue.autoconfigure..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.springframework.boot..")
                .check(ENGINE);
    }
}
