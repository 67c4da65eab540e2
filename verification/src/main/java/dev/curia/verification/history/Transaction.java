package dev.curia.verification.history;

import java.util.List;

/**
 * Steps that must take effect atomically and in order. A plain read is a transaction of one step.
 *
 * @param client who ran it, for the report of an anomaly
 * @param start a time before the request was sent
 * @param end a time after the reply came; it precedes only the transactions with a larger start
 */
public record Transaction(String client, long start, long end, Outcome outcome, List<Step> steps) {}
