package dev.curia.diskpaxos.io;

import java.net.URI;
import org.jspecify.annotations.Nullable;

/** {@code s3://BUCKET/PREFIX[?endpoint=URL&region=NAME]}, with {@code prefix} ready for a key. */
record S3Location(String bucket, String prefix, @Nullable URI endpoint, @Nullable String region) {
  static S3Location parse(String location) {
    String[] pathAndQuery = location.substring("s3://".length()).split("\\?", 2);
    String[] bucketAndPrefix = pathAndQuery[0].replaceAll("/+$", "").split("/", 2);
    if (bucketAndPrefix[0].isEmpty()) {
      throw new IllegalArgumentException(location + " names no bucket");
    }
    URI endpoint = null;
    String region = null;
    for (String option : pathAndQuery.length > 1 ? pathAndQuery[1].split("&", -1) : new String[0]) {
      if (option.matches("endpoint=https?://.+")) {
        endpoint = URI.create(option.substring("endpoint=".length()));
      } else if (option.matches("region=.+")) {
        region = option.substring("region=".length());
      } else {
        throw new IllegalArgumentException(
            location + ": expected endpoint=http(s)://HOST or region=NAME, not '" + option + "'");
      }
    }
    String prefix = bucketAndPrefix.length > 1 ? bucketAndPrefix[1] + "/" : "";
    return new S3Location(bucketAndPrefix[0], prefix, endpoint, region);
  }
}
