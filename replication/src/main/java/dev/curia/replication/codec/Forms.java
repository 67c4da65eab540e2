package dev.curia.replication.codec;

import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the forms of a type and of all the types inside it. */
final class Forms {
  /** Each is put here before its parts are looked at, since a type may contain itself. */
  private final Map<Class<?>, Form> begun = new HashMap<>();

  Form of(Type type) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      if (generic.getRawType() == Optional.class) {
        return Containers.optional(of(arguments[0]));
      } else if (generic.getRawType() == List.class) {
        return Containers.list(of(arguments[0]));
      } else if (generic.getRawType() == Set.class) {
        return Containers.set(of(arguments[0]));
      } else if (generic.getRawType() == Map.class) {
        return Containers.map(of(arguments[0]), of(arguments[1]));
      }
    } else if (type instanceof Class<?> plain) {
      Form known = begun.getOrDefault(plain, Scalars.of(plain));
      if (known != null) {
        return known;
      } else if (plain.isEnum()) {
        return Choice.ofEnum(plain);
      } else if (plain.isRecord()) {
        RecordForm form = new RecordForm(plain);
        begun.put(plain, form);
        form.findComponents(this);
        return form;
      } else if (plain.isSealed() && Modifier.isAbstract(plain.getModifiers())) {
        Choice form = new Choice(plain);
        begun.put(plain, form);
        form.addCases(plain, this);
        return form;
      }
    }
    throw new IllegalArgumentException(
        "no codec can be made for %s; use a record, an enum or a sealed type, or write one with Codec.of"
            .formatted(type.getTypeName()));
  }
}
