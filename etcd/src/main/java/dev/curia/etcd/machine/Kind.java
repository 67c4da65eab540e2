package dev.curia.etcd.machine;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import dev.curia.etcd.api.Method;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.proto.Empty;
import dev.curia.etcd.proto.LeaseId;
import dev.curia.etcd.proto.Receipt;
import dev.curia.etcd.proto.Secret;
import dev.curia.replication.machine.Decoder;
import dev.curia.replication.machine.Encoder;
import dev.curia.replication.machine.MalformedException;
import java.util.List;

/** The kinds of command. Their numbers are stored, so a new one goes at the end. */
@SuppressWarnings("ImmutableEnumChecker") // Messages never change.
public enum Kind {
  PUT(Methods.PUT),
  DELETE_RANGE(Methods.DELETE_RANGE),
  TXN(Methods.TXN),
  COMPACT(Methods.COMPACT),
  /** Frees a slice of what was compacted. */
  SWEEP(Empty.getDefaultInstance()),
  GRANT(Methods.GRANT),
  REVOKE(Methods.REVOKE),
  RENEW(Methods.KEEP_ALIVE),
  /** Revokes a lease, unless it has been renewed meanwhile. */
  EXPIRE(LeaseId.getDefaultInstance()),
  IMPORT(Methods.CURIA_IMPORT),
  /** Offers the key with which tokens are signed. */
  SECRET(Secret.getDefaultInstance()),
  AUTH_ENABLE(Methods.AUTH_ENABLE),
  AUTH_DISABLE(Methods.AUTH_DISABLE),
  USER_ADD(Methods.USER_ADD),
  USER_DELETE(Methods.USER_DELETE),
  CHANGE_PASSWORD(Methods.CHANGE_PASSWORD),
  GRANT_ROLE(Methods.GRANT_ROLE),
  REVOKE_ROLE(Methods.REVOKE_ROLE),
  ROLE_ADD(Methods.ROLE_ADD),
  ROLE_DELETE(Methods.ROLE_DELETE),
  GRANT_PERMISSION(Methods.GRANT_PERMISSION),
  REVOKE_PERMISSION(Methods.REVOKE_PERMISSION);

  private static final List<Kind> ALL = List.of(values());

  final Message request;
  final Message response;

  Kind(Method<?, ?> method) {
    request = method.request();
    response = method.response();
  }

  Kind(Message ownRequest) {
    request = ownRequest;
    response = Receipt.getDefaultInstance();
  }

  @SuppressWarnings("EnumOrdinal")
  Encoder encode(Encoder out) {
    return out.int8(ordinal());
  }

  static Kind decode(Decoder in) {
    return ALL.get(in.int8());
  }

  /** Reads a message of the same type as the example. */
  static Message read(Message example, Decoder in) {
    int length = in.count();
    try {
      return example.getParserForType().parseFrom(in.array(), in.skip(length), length);
    } catch (InvalidProtocolBufferException e) {
      throw new MalformedException(String.valueOf(e.getMessage()));
    }
  }
}
