package dev.curia.replication.model;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Lists in every format: a count, then the elements. */
public final class Lists {
  private Lists() {}

  public static <T> void encode(List<T> list, Encoder out, Consumer<T> element) {
    out.varint(list.size());
    list.forEach(element);
  }

  public static <T> List<T> decode(Decoder in, Supplier<T> element) {
    List<T> list = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      list.add(element.get());
    }
    return list;
  }
}
