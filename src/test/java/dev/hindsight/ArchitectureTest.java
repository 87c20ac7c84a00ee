package dev.hindsight;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.hindsight.cdc.Lsn;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    /** From low to high. A package may use only those on earlier lines. */
    private static final List<List<String>> LAYERS = List.of(
            List.of("cdc", "report", "naming"),
            List.of("encoding", "expression"),
            List.of("config", "output"),
            List.of("source", "warehouse"),
            List.of("archive", "scalar"),
            List.of("states"),
            List.of("query"),
            List.of("repair", "dimension"),
            List.of("fact"),
            List.of("audit", "verify"),
            List.of("erase"),
            List.of("load", "adopt"),
            List.of("operate"),
            List.of("setup", "web", "backup"),
            List.of("cli"));

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .importUrl(Lsn.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void everyClassIsInALayer() {
        classes()
                .should()
                .resideInAnyPackage(
                        packagesOf(LAYERS.stream().flatMap(List::stream).toList()))
                .check(PRODUCT);
    }

    @Test
    void packagesUseOnlyLowerLayers() {
        for (int layer = 0; layer < LAYERS.size(); layer++) {
            for (String name : LAYERS.get(layer)) {
                List<String> notLower = LAYERS.subList(layer, LAYERS.size()).stream()
                        .flatMap(List::stream)
                        .filter(other -> !other.equals(name))
                        .toList();
                noClasses()
                        .that()
                        .resideInAPackage(packageOf(name))
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(packagesOf(notLower))
                        .allowEmptyShould(true)
                        .check(PRODUCT);
            }
        }
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.hindsight.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    /** Or the stored format would change with the Java classes. */
    @Test
    void nothingIsStoredByReflection() {
        noClasses()
                .that()
                .resideInAnyPackage(packagesOf(List.of("archive", "dimension", "fact", "warehouse.codec", "backup")))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("java.lang.reflect..")
                .orShould()
                .callMethodWhere(target(owner(assignableTo(ObjectMapper.class)))
                        .and(target(nameMatching("(read|write|convert)Value.*|valueToTree|treeToValue"))))
                .check(PRODUCT);
    }

    @Test
    void cdcUsesNoLibrary() {
        classes()
                .that()
                .resideInAPackage(packageOf("cdc"))
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(packageOf("cdc"), "java..", "org.jspecify..")
                .check(PRODUCT);
    }

    @ParameterizedTest
    @CsvSource({
        "net.sf.jsqlparser, expression",
        "org.dhatim.fastexcel, output",
        "org.duckdb, warehouse.duckdb",
        "org.postgresql, warehouse.postgres warehouse.postgresql",
        "com.microsoft.sqlserver, warehouse.sqlserver source.sqlserver",
        "microsoft.sql, warehouse.sqlserver source.sqlserver",
        "org.apache.spark, warehouse.spark",
        "org.apache.iceberg, warehouse.spark"
    })
    void aDriverStaysInItsEnginesFolder(String driver, String folders) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packagesOf(List.of(folders.split(" "))))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(driver + "..")
                .check(PRODUCT);
    }

    private static String packageOf(String name) {
        return "dev.hindsight." + name + "..";
    }

    private static String[] packagesOf(List<String> names) {
        return names.stream().map(ArchitectureTest::packageOf).toArray(String[]::new);
    }
}
