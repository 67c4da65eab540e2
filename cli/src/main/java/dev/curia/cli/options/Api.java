package dev.curia.cli.options;

import java.util.Locale;

/** The clients that a cluster serves, which is fixed when it is founded. */
public enum Api {
  REDIS(6379),
  ETCD(2379);

  public final int usualPort;

  Api(int usualPort) {
    this.usualPort = usualPort;
  }

  public String usualAddress() {
    return "127.0.0.1:" + usualPort;
  }

  /** Refuses an option that was given and is for the other API. */
  public void requireFor(Api needed, String option, boolean isGiven) {
    if (isGiven && this != needed) {
      throw new IllegalArgumentException(option + " is only for --api " + needed);
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
