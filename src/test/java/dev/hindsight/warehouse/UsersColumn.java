package dev.hindsight.warehouse;

/** A column of a user's table: its type and one value in the engine's SQL, and what that value is read as. */
public record UsersColumn(String type, String literal, Object read) {}
