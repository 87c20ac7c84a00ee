package dev.hindsight.load;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class LoadArchitectureTest {
    @Test
    void loadKnowsNeitherKindOfSource() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.hindsight.source.extract..", "dev.hindsight.source.sqlserver..")
                .check(new ClassFileImporter()
                        .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                        .importPackagesOf(Load.class));
    }
}
