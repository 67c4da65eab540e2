package dev.curia.etcd.machine;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.curia.etcd.auth.Caller;
import dev.curia.etcd.proto.PutRequest;
import dev.curia.replication.machine.Decoder;
import java.util.HexFormat;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Version 1 of the logged commands. These bytes must keep their meaning. */
class CommandFormatTest {
  @Test
  void kindsKeepTheirNumbers() {
    assertThat(Stream.of(Kind.values()).map(Kind::name).collect(Collectors.joining(" ")))
        .startsWith(
            "PUT DELETE_RANGE TXN COMPACT SWEEP GRANT REVOKE RENEW EXPIRE IMPORT SECRET AUTH_ENABLE AUTH_DISABLE USER_ADD USER_DELETE"
                + " CHANGE_PASSWORD GRANT_ROLE REVOKE_ROLE ROLE_ADD ROLE_DELETE GRANT_PERMISSION REVOKE_PERMISSION");
  }

  @Test
  void aPut() {
    PutRequest put =
        PutRequest.newBuilder().setKey(ByteString.copyFromUtf8("k")).setLease(7).build();

    assertThat(
            Command.CODEC.decode(
                new Decoder(
                    HexFormat.of().parseHex("00" + "03616e6e0400" + "01" + "050a016b1807"))))
        .isEqualTo(new Command(Kind.PUT, new Caller("ann", 4, false), true, put));
  }
}
