package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.cdc.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.tree.Trees;
import org.pgcodekeeper.core.parsers.antlr.ms.generated.TSQLLexer;
import org.pgcodekeeper.core.parsers.antlr.ms.generated.TSQLParser;

/** pgCodeKeeper's grammar of T-SQL, and the rules of SQL Server 2016 that the grammar leaves out. */
public final class TsqlParser {
    private static final int DEEPEST_CASE = 10;
    private static final Set<String> AGGREGATES = Set.of("count", "count_big", "max", "min", "sum", "avg");
    private static final Set<String> ORDERED =
            Set.of("first_value", "last_value", "lag", "lead", "row_number", "rank", "dense_rank");
    /** The scalar functions known to be in SQL Server 2016. Add one after looking it up. */
    private static final Set<String> SCALARS = Set.of(
            "abs",
            "cast",
            "coalesce",
            "convert",
            "datalength",
            "dateadd",
            "datepart",
            "db_name",
            "has_perms_by_name",
            "left",
            "len",
            "lower",
            "ltrim",
            "nchar",
            "nullif",
            "object_definition",
            "object_id",
            "object_name",
            "replace",
            "replicate",
            "round",
            "rtrim",
            "charindex",
            "schema_id",
            "schema_name",
            "sign",
            "quotename",
            "substring",
            "switchoffset",
            "try_cast",
            "type_name",
            "upper",
            "user_id",
            "sys.dm_sql_referenced_entities");

    private TsqlParser() {}

    /** What SQL Server would refuse in a batch. */
    public static List<String> faults(String batch) {
        List<String> faults = new ArrayList<>();
        Node tree = parse(batch, faults);
        if (faults.isEmpty()) {
            tree.all().forEach(node -> brokenRule(node).ifPresent(rule -> faults.add(rule + ": " + node.text())));
        }
        return faults;
    }

    /** By the grammar alone, for statements that use more of the language than the warehouse's do. */
    static List<String> syntaxFaults(String batch) {
        List<String> faults = new ArrayList<>();
        parse(batch, faults);
        return faults.stream().map(fault -> fault + " in " + batch).toList();
    }

    private static Node parse(String batch, List<String> faults) {
        BaseErrorListener listener = new BaseErrorListener() {
            @Override
            public void syntaxError(
                    Recognizer<?, ?> by, Object symbol, int line, int at, String message, RecognitionException e) {
                faults.add("at " + at + ": " + message);
            }
        };
        TSQLLexer lexer = new TSQLLexer(CharStreams.fromString(batch));
        TSQLParser parser = new TSQLParser(new CommonTokenStream(lexer));
        for (Recognizer<?, ?> recognizer : List.<Recognizer<?, ?>>of(lexer, parser)) {
            recognizer.removeErrorListeners();
            recognizer.addErrorListener(listener);
        }
        return new Node(parser.tsql_file());
    }

    private static Optional<String> brokenRule(Node node) {
        return Optional.ofNullable(
                switch (node.rule()) {
                    case "expression" -> node.hasWord("=") ? "a condition as a value" : null;
                    case "predicate" -> node.hasWord("distinct") ? "IS DISTINCT FROM" : null;
                    case "with_expression" ->
                        node.within("derived_table").findAny().isPresent() ? "WITH in a derived table" : null;
                    case "case_expression" ->
                        node.within("case_expression").count() >= DEEPEST_CASE ? "CASE nested too deep" : null;
                    case "group_by_item" -> isConstant(node) ? "a constant in GROUP BY" : null;
                    case "over_clause" ->
                        node.children("order_by_clause").anyMatch(TsqlParser::isConstant) ? "a constant order" : null;
                    case "query_specification" -> brokenRuleOfQuery(node);
                    case "function_call" -> brokenRuleOfCall(node);
                    case "data_type" -> isType(node) ? null : "a type that SQL Server lacks, or has in another sense";
                    default -> null;
                });
    }

    private static String brokenRuleOfQuery(Node query) {
        Optional<Node> holder = query.within("derived_table", "create_or_alter_view", "expression", "predicate")
                .findFirst();
        if (holder.isEmpty()) {
            return null;
        }
        if (!query.has("top_clause") && query.children("order_by_clause").anyMatch(order -> !order.hasWord("offset"))) {
            return "ORDER BY in a subquery";
        }
        boolean needsNames = holder.get().rule().equals("create_or_alter_view")
                || (holder.get().rule().equals("derived_table")
                        && !holder.get().parent().has("column_alias_list"));
        boolean unnamed = query.children("select_list")
                .flatMap(list -> list.children("select_list_elem"))
                .anyMatch(item -> !item.has("column_alias")
                        && item.children("expression").anyMatch(value -> !value.has("full_column_name")));
        return needsNames && unnamed ? "a column with no name" : null;
    }

    private static String brokenRuleOfCall(Node call) {
        String name = call.tree().getChild(0).getText().toLowerCase(Locale.ROOT);
        boolean window = call.has("over_clause");
        if (ORDERED.contains(name) && call.children("over_clause").noneMatch(over -> over.has("order_by_clause"))) {
            return "a window with no order";
        }
        if (window && (call.within("function_call").anyMatch(outer -> outer.has("over_clause")))) {
            return "a window in a window";
        }
        if (AGGREGATES.contains(name)
                && !window
                && call.all().anyMatch(inner -> inner.rule().equals("query_specification"))) {
            return "a subquery in an aggregate";
        }
        return AGGREGATES.contains(name) || ORDERED.contains(name) || SCALARS.contains(name)
                ? null
                : "an unknown function";
    }

    private static boolean isConstant(Node node) {
        return node.all().noneMatch(inner -> Set.of("full_column_name", "query_specification")
                .contains(inner.rule()));
    }

    private static boolean isType(Node type) {
        try {
            SqlType parsed = SqlType.parse(type.text());
            return SqlServerDialect.stored(parsed).toString().equalsIgnoreCase(type.text());
        } catch (IllegalArgumentException unknown) {
            return false;
        }
    }

    /** A rule that matched. */
    private record Node(ParserRuleContext tree) {
        String rule() {
            return TSQLParser.ruleNames[tree.getRuleIndex()];
        }

        String text() {
            return tree.getText();
        }

        Node parent() {
            return new Node(tree.getParent());
        }

        Stream<Node> children(String rule) {
            return tree.getRuleContexts(ParserRuleContext.class).stream()
                    .map(Node::new)
                    .filter(child -> child.rule().equals(rule));
        }

        boolean has(String rule) {
            return children(rule).findAny().isPresent();
        }

        boolean hasWord(String word) {
            return IntStream.range(0, tree.getChildCount())
                    .mapToObj(tree::getChild)
                    .anyMatch(child ->
                            child.getChildCount() == 0 && child.getText().equalsIgnoreCase(word));
        }

        /** This and everything below it. */
        Stream<Node> all() {
            return Trees.getDescendants(tree).stream()
                    .filter(ParserRuleContext.class::isInstance)
                    .map(inner -> new Node((ParserRuleContext) inner));
        }

        /** The enclosing rules of these kinds, innermost first. */
        Stream<Node> within(String... rules) {
            return Stream.iterate(tree.getParent(), Objects::nonNull, ParserRuleContext::getParent)
                    .map(Node::new)
                    .filter(outer -> List.of(rules).contains(outer.rule()));
        }
    }
}
