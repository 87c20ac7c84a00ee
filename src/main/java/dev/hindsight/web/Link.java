package dev.hindsight.web;

/** Words that lead somewhere. */
record Link(String label, Address href) {}
