package dev.hindsight.warehouse.duckdb;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import org.duckdb.DuckDBBindings;
import org.duckdb.DuckDBChunkedResult;
import org.jspecify.annotations.Nullable;

/**
 * The parts of DuckDB's C API that the driver binds and does not make public. Its public reader refuses a column of bytes, makes a
 * native call for the shortest text, and takes a query that fails midway for one that has ended. If a new driver lacks any of
 * these, every query fails.
 */
final class DriverInternals {
    private static final MethodHandle RESULT = result();
    private static final MethodHandle FETCH = binding("duckdb_fetch_chunk", ByteBuffer.class);
    private static final MethodHandle ERROR = binding("duckdb_result_error", byte[].class);
    private static final MethodHandle DESTROY = binding("duckdb_destroy_data_chunk", void.class);
    private static final MethodHandle SIZE = binding("duckdb_data_chunk_get_size", long.class);
    private static final MethodHandle VECTOR = binding("duckdb_data_chunk_get_vector", ByteBuffer.class, long.class);
    private static final MethodHandle DATA = binding("duckdb_vector_get_data", ByteBuffer.class, long.class);
    private static final MethodHandle VALIDITY = binding("duckdb_vector_get_validity", ByteBuffer.class, long.class);
    private static final MethodHandle STRING = binding("duckdb_vector_get_string", byte[].class, long.class);

    private DriverInternals() {}

    private static MethodHandle result() {
        try {
            return MethodHandles.privateLookupIn(DuckDBChunkedResult.class, MethodHandles.lookup())
                    .findGetter(DuckDBChunkedResult.class, "resultRef", ByteBuffer.class);
        } catch (ReflectiveOperationException e) {
            throw anotherDriver(e);
        }
    }

    /** A function whose first parameter is a pointer, which the driver passes as a buffer. */
    private static MethodHandle binding(String name, Class<?> returned, Class<?>... further) {
        try {
            return MethodHandles.privateLookupIn(DuckDBBindings.class, MethodHandles.lookup())
                    .findStatic(DuckDBBindings.class, name, MethodType.methodType(returned, ByteBuffer.class, further));
        } catch (ReflectiveOperationException e) {
            throw anotherDriver(e);
        }
    }

    private static LinkageError anotherDriver(ReflectiveOperationException cause) {
        return new LinkageError("This is not the DuckDB driver that Hindsight was built with", cause);
    }

    /** The next chunk, which the caller must {@link #destroy}, or null after the last. */
    static @Nullable ByteBuffer fetch(DuckDBChunkedResult result) throws SQLException {
        if (result.isClosed()) {
            throw new SQLException("The connection was closed");
        }
        byte[] error;
        try {
            ByteBuffer pointer = (ByteBuffer) RESULT.invokeExact(result);
            ByteBuffer chunk = (ByteBuffer) FETCH.invokeExact(pointer);
            error = chunk == null ? (byte[]) ERROR.invokeExact(pointer) : null;
            if (error == null) {
                return chunk;
            }
        } catch (Throwable e) {
            throw unchecked(e);
        }
        throw new SQLException(new String(error, StandardCharsets.UTF_8));
    }

    /** Frees a chunk with all that was got from it. */
    static void destroy(ByteBuffer chunk) {
        try {
            DESTROY.invokeExact(chunk);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static long rows(ByteBuffer chunk) {
        try {
            return (long) SIZE.invokeExact(chunk);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static ByteBuffer vector(ByteBuffer chunk, long column) {
        try {
            return (ByteBuffer) VECTOR.invokeExact(chunk, column);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static ByteBuffer data(ByteBuffer vector, long bytes) {
        try {
            return (ByteBuffer) DATA.invokeExact(vector, bytes);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Null if no value is NULL. */
    static @Nullable ByteBuffer validity(ByteBuffer vector, long rows) {
        try {
            return (ByteBuffer) VALIDITY.invokeExact(vector, rows);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static byte[] string(ByteBuffer data, long row) {
        try {
            return (byte[]) STRING.invokeExact(data, row);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    private static RuntimeException unchecked(Throwable trouble) {
        if (trouble instanceof Error error) {
            throw error;
        }
        return trouble instanceof RuntimeException same ? same : new IllegalStateException(trouble);
    }
}
