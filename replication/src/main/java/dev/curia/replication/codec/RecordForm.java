package dev.curia.replication.codec;

import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The form of a record: a count, and then that many components. Each that is no primitive follows a
 * byte that says whether it is there.
 *
 * <p>Components at the end are left out while they are as if absent. Otherwise, during an upgrade,
 * a replica whose record has gained one would store other bytes than its peers, and be rebuilt.
 */
final class RecordForm implements Form {
  /** A stack overflow would stop every replica. */
  private static final int MAX_DEPTH = 200;

  private final Class<?> type;
  private final Constructor<?> constructor;
  private final List<Component> components = new ArrayList<>();

  private record Component(
      Method accessor, Form form, boolean isPrimitive, @Nullable Object absent) {}

  RecordForm(Class<?> type) {
    this.type = type;
    Class<?>[] parameters =
        Stream.of(type.getRecordComponents())
            .map(RecordComponent::getType)
            .toArray(Class<?>[]::new);
    try {
      constructor = opened(type.getDeclaredConstructor(parameters));
    } catch (NoSuchMethodException impossible) {
      throw new AssertionError("every record has such a constructor", impossible);
    }
  }

  void findComponents(Forms forms) {
    for (RecordComponent component : type.getRecordComponents()) {
      Form form;
      try {
        form = forms.of(component.getGenericType());
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "in " + type.getSimpleName() + "." + component.getName() + ", " + e.getMessage(), e);
      }
      components.add(
          new Component(
              opened(component.getAccessor()),
              form,
              component.getType().isPrimitive(),
              form.absent()));
    }
  }

  private <T extends AccessibleObject> T opened(T member) {
    if (!member.trySetAccessible()) {
      throw new IllegalArgumentException(
          "%s is hidden by its module; add 'opens %s to dev.curia.replication;' to module-info.java"
              .formatted(type.getName(), type.getPackageName()));
    }
    return member;
  }

  @Override
  public void write(Object value, Encoder out, int depth) {
    if (depth >= MAX_DEPTH) {
      throw new IllegalArgumentException("records may be nested " + MAX_DEPTH + " deep at most");
    }
    @Nullable Object[] values = new Object[components.size()];
    int count = 0;
    for (int i = 0; i < values.length; i++) {
      values[i] = valueOf(components.get(i), type.cast(value));
      count = Objects.equals(values[i], components.get(i).absent) ? count : i + 1;
    }
    out.varint(count);
    for (int i = 0; i < count; i++) {
      Object part = values[i];
      if (!components.get(i).isPrimitive) {
        out.bool(part != null);
      }
      if (part != null) {
        components.get(i).form.write(part, out, depth + 1);
      }
    }
  }

  private static @Nullable Object valueOf(Component component, Object record) {
    try {
      return component.accessor.invoke(record);
    } catch (ReflectiveOperationException e) {
      throw thrownBy(e);
    }
  }

  @Override
  public Object read(Decoder in, int depth) {
    int count = in.count();
    if (count > components.size()) {
      throw new MalformedException(
          "the bytes have %d components, and %s only %d; a later release of the program wrote them"
              .formatted(count, type.getName(), components.size()));
    } else if (depth >= MAX_DEPTH) {
      throw new MalformedException("records are nested over " + MAX_DEPTH + " deep");
    }
    @Nullable Object[] values = new Object[components.size()];
    for (int i = 0; i < values.length; i++) {
      Component component = components.get(i);
      if (i >= count) {
        values[i] = component.form.absent();
      } else if (component.isPrimitive || in.bool()) {
        values[i] = component.form.read(in, depth + 1);
      }
    }
    try {
      return constructor.newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw thrownBy(e);
    }
  }

  /** What the record's own code threw. */
  private static RuntimeException thrownBy(ReflectiveOperationException failure) {
    if (failure.getCause() instanceof Error error) {
      throw error;
    }
    return failure.getCause() instanceof RuntimeException own
        ? own
        : new IllegalStateException(failure);
  }
}
