package dev.curia.replication.change;

import dev.curia.replication.machine.Key;
import org.jspecify.annotations.Nullable;

/**
 * A command has stored, edited or removed a key.
 *
 * @param <V> a stored value
 * @param position the command's. For one key it rises from each change to the next
 * @param key the key
 * @param value its value after the command, or null if it has none
 * @param isReplay true if the replica ran the command from its log as it started, so that an
 *     earlier process may have heard of it. False if it is news, which none has heard of
 */
public record Change<V>(Position position, Key key, @Nullable V value, boolean isReplay) {}
