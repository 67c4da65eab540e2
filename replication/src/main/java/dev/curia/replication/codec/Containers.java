package dev.curia.replication.codec;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The forms of optionals and collections: a count, and then the elements. */
final class Containers {
  private Containers() {}

  static Form optional(Form element) {
    return new Sequence(
        element,
        false,
        value -> ((Optional<?>) value).stream().toList(),
        all -> all.stream().findFirst());
  }

  static Form list(Form element) {
    return new Sequence(element, false, value -> (List<?>) value, all -> all);
  }

  static Form set(Form element) {
    return new Sequence(element, true, value -> (Set<?>) value, LinkedHashSet::new);
  }

  static Form map(Form key, Form value) {
    return new Sequence(
        new Pair(key, value), true, map -> ((Map<?, ?>) map).entrySet(), Containers::toMap);
  }

  private static Object toMap(List<Object> entries) {
    Map<Object, Object> map = new LinkedHashMap<>();
    for (Object entry : entries) {
      map.put(((Map.Entry<?, ?>) entry).getKey(), ((Map.Entry<?, ?>) entry).getValue());
    }
    return map;
  }

  private static Object present(@Nullable Object element) {
    if (element == null) {
      throw new IllegalArgumentException("a collection holds null, which cannot be stored");
    }
    return element;
  }

  /** With sorting, the elements are written in the order of their bytes. */
  private record Sequence(
      Form element,
      boolean sorts,
      Function<Object, Collection<?>> open,
      Function<List<Object>, Object> build)
      implements Form {
    @Override
    public void write(Object value, Encoder out, int depth) {
      Collection<?> elements = open.apply(value);
      out.varint(elements.size());
      if (!sorts) {
        elements.forEach(each -> element.write(present(each), out, depth));
        return;
      }
      List<byte[]> encoded = new ArrayList<>(elements.size());
      for (Object each : elements) {
        Encoder one = new Encoder(16);
        element.write(present(each), one, depth);
        encoded.add(one.toBytes());
      }
      encoded.sort(Arrays::compareUnsigned);
      encoded.forEach(bytes -> out.raw(bytes, 0, bytes.length));
    }

    @Override
    public Object read(Decoder in, int depth) {
      List<Object> elements = new ArrayList<>();
      for (int left = in.count(); left > 0; left--) {
        elements.add(element.read(in, depth));
      }
      return build.apply(elements);
    }

    @Override
    public Object absent() {
      return build.apply(new ArrayList<>());
    }
  }

  private record Pair(Form key, Form value) implements Form {
    @Override
    public void write(Object entry, Encoder out, int depth) {
      key.write(present(((Map.Entry<?, ?>) entry).getKey()), out, depth);
      value.write(present(((Map.Entry<?, ?>) entry).getValue()), out, depth);
    }

    @Override
    public Object read(Decoder in, int depth) {
      return Map.entry(key.read(in, depth), value.read(in, depth));
    }
  }
}
