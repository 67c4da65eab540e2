package dev.curia.replication.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** The form of an enum or a sealed type: the name of the case, and then what that case holds. */
final class Choice implements Form {
  private final Class<?> type;
  private final Map<String, Case> byName = new HashMap<>();

  /** By the constant of an enum, or by the class of any other value. */
  private final Map<Object, Case> byKind = new HashMap<>();

  @SuppressWarnings("ArrayRecordComponent")
  private record Case(byte[] name, Form form) {}

  private record Constant(Object value) implements Form {
    @Override
    public void write(Object same, Encoder out, int depth) {
      // Its name says all.
    }

    @Override
    public Object read(Decoder in, int depth) {
      return value;
    }
  }

  Choice(Class<?> type) {
    this.type = type;
  }

  static Choice ofEnum(Class<?> type) {
    Choice choice = new Choice(type);
    for (Object constant : type.getEnumConstants()) {
      choice.add(((Enum<?>) constant).name(), constant, new Constant(constant));
    }
    return choice;
  }

  /** The cases of a sealed case count as this type's own, so they can be regrouped. */
  void addCases(Class<?> sealed, Forms forms) {
    for (Class<?> one : sealed.getPermittedSubclasses()) {
      if (one.isSealed() && !one.isEnum() && Modifier.isAbstract(one.getModifiers())) {
        addCases(one, forms);
      } else if (!byKind.containsKey(one)) {
        add(one.getSimpleName(), one, forms.of(one));
      }
    }
  }

  private void add(String name, Object kind, Form form) {
    Case added = new Case(name.getBytes(UTF_8), form);
    byKind.put(kind, added);
    if (byName.put(name, added) != null) {
      throw new IllegalArgumentException(type.getName() + " has two cases named " + name);
    }
  }

  @Override
  public void write(Object value, Encoder out, int depth) {
    Object kind = type.cast(value).getClass();
    if (value instanceof Enum<?> constant) {
      kind = type.isEnum() ? constant : constant.getDeclaringClass();
    }
    Case chosen = Objects.requireNonNull(byKind.get(kind));
    chosen.form.write(value, out.bytes(chosen.name), depth);
  }

  @Override
  public Object read(Decoder in, int depth) {
    String name = in.string();
    Case chosen = byName.get(name);
    if (chosen == null) {
      throw new MalformedException(type.getName() + " has no case named " + name);
    }
    return chosen.form.read(in, depth);
  }
}
