package dev.curia.replication.model;

import dev.curia.replication.machine.Codec;
import dev.curia.replication.machine.StateMachine;

/** A state machine, and the way that its commands, values and results are stored. */
public record Program<C, V, R>(
    StateMachine<C, V, R> machine, Codec<C> commands, Codec<V> values, Codec<R> results) {}
