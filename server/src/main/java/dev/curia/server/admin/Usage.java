package dev.curia.server.admin;

import java.util.Map;

/** The figures that are worth watching, at one moment. */
public record Usage(
    long dataBytes,
    long maxDataBytes,
    int connections,
    int maxConnections,
    long requests,
    Map<String, Long> errorsByCode) {}
