package dev.hindsight.web;

import dev.hindsight.archive.Archive;
import dev.hindsight.audit.Notice;
import dev.hindsight.config.Config;
import dev.hindsight.operate.Run;
import dev.hindsight.operate.RunLog;
import dev.hindsight.output.Format;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.NothingLoaded;
import dev.hindsight.warehouse.WarehouseBusy;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** Finds what an address names, and turns that, or its failure, into a reply. */
final class Site {
    private static final String SECONDS_TO_RETRY = "5";
    private static final Map<String, String> FILES = Map.of("/style.css", "text/css", "/icon.svg", "image/svg+xml");
    private static final Map<String, Page> PAGES = Map.of(
            Address.OVERVIEW, new OverviewPage(),
            Address.TABLE, new TablePage(),
            Address.RECORD, new RecordPage(),
            Address.TRANSACTION, new TransactionPage(),
            Address.AS_OF, new AsOfPage(),
            Address.DIFF, new DiffPage(),
            Address.CHANGES, new ChangesPage(),
            Address.FIND, new FindPage(),
            Address.SCHEMA, new SchemaPage());

    private final Templates templates = new Templates();
    private final Config config;
    private final WarehouseReaders readers;
    private final Reporter reporter;

    Site(Config config, WarehouseReaders readers, Reporter reporter) {
        this.config = config;
        this.readers = readers;
        this.reporter = reporter;
    }

    /** Renders one record, so that a wrong setting fails now and the first visitor does not wait for classes to load. */
    void rehearse() {
        try {
            readers.read(warehouse -> RecordPage.any(Archive.open(warehouse)))
                    .ifPresent(address -> reply(address.path(), address.query()));
        } catch (NothingLoaded | WarehouseBusy passing) {
            reporter.note("The warehouse is empty or being loaded. Pages say so until a load has ended.");
        }
    }

    Reply reply(String path, @Nullable String query) {
        Address address = Address.of(Address.OVERVIEW);
        try {
            address = Address.parse(path, query);
            return route(address, query);
        } catch (WarehouseBusy busy) {
            return problem(
                            address,
                            HttpStatus.SERVICE_UNAVAILABLE_503,
                            "A load is running",
                            "A load, or another program that writes, has the warehouse. This page tries again every "
                                    + SECONDS_TO_RETRY + " seconds.")
                    .with("Retry-After", SECONDS_TO_RETRY)
                    .with("Refresh", SECONDS_TO_RETRY);
        } catch (NothingLoaded empty) {
            return problem(
                    address,
                    HttpStatus.SERVICE_UNAVAILABLE_503,
                    "Nothing is archived yet",
                    "Run hindsight load, then reload this page.");
        } catch (Failure failure) {
            int status = failure.status() == ExitStatus.BAD_INPUT
                    ? HttpStatus.BAD_REQUEST_400
                    : HttpStatus.SERVICE_UNAVAILABLE_503;
            return problem(address, status, "This page cannot be shown", failure.getMessage());
        } catch (RuntimeException | OutOfMemoryError trouble) {
            reporter.warn(Failure.of(trouble).getMessage());
            return problem(
                    address,
                    HttpStatus.INTERNAL_SERVER_ERROR_500,
                    "This page failed",
                    "hindsight serve has printed the cause.");
        }
    }

    private Reply route(Address address, @Nullable String query) {
        String path = address.path();
        String fileType = FILES.get(path);
        if (fileType != null) {
            return Reply.of(HttpStatus.OK_200, fileType, Templates.file(path));
        }
        Page page = PAGES.get(path);
        if (page != null) {
            return visit(address, query, visit -> show(page, visit));
        }
        for (Format format : Download.TYPES.keySet()) {
            String ending = "." + format;
            if (path.endsWith(ending)
                    && PAGES.get(path.substring(0, path.length() - ending.length()))
                            instanceof Page.Question question) {
                return visit(address, query, visit -> new Download(
                                visit, format, readers.timeLimit().orElse(null))
                        .of(question.answer(visit)));
            }
        }
        return problem(
                address, HttpStatus.NOT_FOUND_404, "No such page", "Check the address, or start from the overview.");
    }

    private Reply visit(Address address, @Nullable String query, Function<Visit, Reply> work) {
        return readers.read(warehouse -> {
            Visit visit = new Visit(config, Archive.open(warehouse), address);
            visit.notices().addAll(PlusSigns.doubts(address.path(), query));
            return work.apply(visit);
        });
    }

    /** A question that cannot be answered keeps its form, to be fixed there. */
    private Reply show(Page page, Visit visit) {
        Frame frame = page.frame(visit);
        Page.Body body;
        try {
            body = page.body(visit);
        } catch (Failure failure) {
            if (failure.status() != ExitStatus.BAD_INPUT) {
                throw failure;
            }
            return html(
                    HttpStatus.BAD_REQUEST_400,
                    visit.address(),
                    frame,
                    List.of(),
                    new Page.Body("problem", Map.of("message", failure.getMessage())));
        }
        if (visit.asks(Address.VALUE)) {
            return Reply.of(HttpStatus.OK_200, "text/plain", visit.offered());
        }
        List<Banner.Group> banners = Stream.concat(
                        Stream.of(new Banner.Group(runningLoad(visit).toList(), List.of())), Banner.allOf(visit))
                .toList();
        return html(
                visit.noticed(Notice.Kind.NOT_FOUND) ? HttpStatus.NOT_FOUND_404 : HttpStatus.OK_200,
                visit.address(),
                body.heading() == null ? frame : frame.headed(body.heading()),
                banners,
                body);
    }

    /** On a server, pages are served during a load. */
    private Stream<Banner> runningLoad(Visit visit) {
        List<Run> last =
                readers.keepsLoadsOut() ? List.of() : new RunLog(visit.archive().warehouse()).latest(1);
        return last.stream()
                .filter(run -> run.isLoad() && run.exitStatus() == null)
                .map(run -> new Banner(
                        "note",
                        "A load is running",
                        "It began at " + visit.second(run.startedAt())
                                + " and has not ended, unless it was killed. This page shows what it has committed.",
                        List.of()));
    }

    private Reply problem(Address address, int status, String title, String message) {
        return html(
                status, address, Frame.titled(title), List.of(), new Page.Body("problem", Map.of("message", message)));
    }

    private Reply html(int status, Address address, Frame frame, List<Banner.Group> banners, Page.Body body) {
        // The zone's form leads back to a page, never to a download or to what is none.
        Address here = PAGES.containsKey(address.path())
                ? address
                : Address.of(Address.OVERVIEW).with(Address.ZONE, address.all(Address.ZONE));
        return Reply.of(
                status,
                "text/html",
                templates.render(
                        body.template(), ZoneChoice.of(here), frame, Map.of("banners", banners), body.model()));
    }
}
