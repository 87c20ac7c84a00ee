package dev.hindsight.standin.sql;

/** A numbered error, which reaches the client as SQL Server would send it. */
public final class ServerError extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int number;

    public ServerError(int number, String message) {
        super(message);
        this.number = number;
    }

    public int number() {
        return number;
    }
}
