package dev.curia.etcd.machine;

import dev.curia.etcd.proto.Header;

/** Makes the headers of responses. Only the revision in them is replicated. */
public final class Headers {
  private Header latest = Header.getDefaultInstance();

  public void identify(long cluster, long member) {
    // Clients take a falling term for a stale member, and there is no election to raise it.
    latest = latest.toBuilder().setClusterId(cluster).setMemberId(member).setRaftTerm(1).build();
  }

  public boolean isIdentified() {
    return latest.getClusterId() != 0;
  }

  public Header at(long revision) {
    if (latest.getRevision() != revision) {
      latest = latest.toBuilder().setRevision(revision).build();
    }
    return latest;
  }

  /** That of an operation inside a transaction. */
  static Header inner(long revision) {
    return Header.newBuilder().setRevision(revision).build();
  }
}
