package dev.hindsight.auditor;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

/** A verifier that borrowed the product's code would agree with the product's mistakes. */
class IndependenceTest {
    @Test
    void theAuditorUsesOnlyTheJdkAndJackson() {
        classes()
                .that()
                .doNotBelongToAnyOf(IndependenceTest.class)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(Auditor.class.getPackageName(), "java..", "com.fasterxml.jackson..")
                .check(new ClassFileImporter().importUrl(Auditor.class.getResource("")));
    }
}
