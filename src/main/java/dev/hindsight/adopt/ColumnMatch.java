package dev.hindsight.adopt;

import dev.hindsight.dimension.Adoptable;
import dev.hindsight.naming.WarehouseNames;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Suggestions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Which column of the old table is which of the dimension.
 *
 * @param oldNames by the dimension's names, in its order
 * @param lacking the dimension's columns that the old table lacks
 * @param unused the old table's columns that the dimension lacks
 */
public record ColumnMatch(
        String surrogateKey,
        String validFrom,
        String validTo,
        Map<String, String> oldNames,
        List<String> lacking,
        List<String> unused) {
    /** Ever looser: {@code customer_id} is also {@code CUSTOMER_ID}, {@code Customer ID} and {@code customerid}. */
    private static final List<UnaryOperator<String>> SPELLINGS = List.of(
            name -> name,
            name -> name.toLowerCase(Locale.ROOT),
            WarehouseNames::snakeCase,
            name -> WarehouseNames.snakeCase(name).replace("_", ""));

    static ColumnMatch of(AdoptionRequest request, String dimension, Adoptable target, OldTable old) {
        List<String> theirs = old.columnNames();
        List<String> ours =
                target.columns().stream().map(Adoptable.Column::name).toList();
        List<String> housekeeping = List.of(
                require("--surrogate-key", request.surrogateKey(), theirs, old.description()),
                require("--valid-from", request.validFrom(), theirs, old.description()),
                require("--valid-to", request.validTo(), theirs, old.description()));
        if (housekeeping.stream().distinct().count() < housekeeping.size()) {
            throw Failure.badInput("--surrogate-key, --valid-from and --valid-to must name three different columns.");
        }
        Map<String, String> given = new HashMap<>();
        for (Map.Entry<String, String> pair : request.columns()) {
            String name = require("--column", pair.getKey(), ours, dimension);
            String oldName =
                    pair.getValue().isBlank() ? "" : require("--column", pair.getValue(), theirs, old.description());
            if (given.put(name, oldName) != null) {
                throw Failure.badInput("--column names " + name + " twice. Give each column once.");
            }
        }
        List<String> free =
                theirs.stream().filter(name -> !housekeeping.contains(name)).toList();
        Map<String, String> oldNames = new LinkedHashMap<>();
        List<String> lacking = new ArrayList<>();
        for (String name : ours) {
            Optional.ofNullable(given.get(name))
                    .or(() -> find(name, free, old.description()))
                    .filter(oldName -> !oldName.isEmpty())
                    .ifPresentOrElse(oldName -> oldNames.put(name, oldName), () -> lacking.add(name));
        }
        List<String> unused =
                free.stream().filter(name -> !oldNames.containsValue(name)).toList();
        for (String key : ours.subList(0, target.keyColumns())) {
            if (lacking.contains(key)) {
                throw Failure.badInput("No column of " + old.description() + " matches " + key
                        + ", which is in the business key of " + dimension + ". Add --column " + key + "=OLD_NAME."
                        + (unused.isEmpty() ? "" : " These are left over: " + String.join(", ", unused) + "."));
            }
        }
        return new ColumnMatch(
                housekeeping.get(0), housekeeping.get(1), housekeeping.get(2), oldNames, lacking, unused);
    }

    /** Without the brackets that T-SQL puts around a name. */
    static String bare(String typed) {
        return typed.strip().replaceFirst("^\\[(.*)]$", "$1");
    }

    private static String require(String option, String typed, List<String> names, String owner) {
        return Stream.of(typed, bare(typed))
                .flatMap(name -> find(name, names, owner).stream())
                .findFirst()
                .orElseThrow(() -> {
                    String hint = Suggestions.didYouMean(typed, names);
                    return Failure.badInput(option + ": " + owner + " has no column " + typed + "."
                            + (hint.isEmpty() && !names.isEmpty() ? " It has " + String.join(", ", names) + "." : hint)
                            + (option.equals("--column") ? " The form is --column WAREHOUSE_NAME=OLD_NAME." : ""));
                });
    }

    private static Optional<String> find(String wanted, List<String> names, String owner) {
        for (UnaryOperator<String> spelling : SPELLINGS) {
            List<String> alike = names.stream()
                    .filter(name -> spelling.apply(name).equals(spelling.apply(wanted)))
                    .toList();
            if (alike.size() > 1) {
                throw Failure.badInput("In " + owner + ", " + String.join(" and ", alike) + " could each be " + wanted
                        + ". Give the exact name, for a column of the dimension with --column.");
            }
            if (!alike.isEmpty()) {
                return Optional.of(alike.get(0));
            }
        }
        return Optional.empty();
    }
}
