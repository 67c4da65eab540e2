package dev.curia.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.cli.client.Endpoint;
import dev.curia.cli.client.EtcdEndpoint;
import dev.curia.cli.options.Api;
import dev.curia.cli.options.PasswordOption;
import dev.curia.replication.config.Address;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to reach the live server that an import copies. */
final class SourceOptions {
  /** A password may hold any character, which {@code URI} would refuse unless it is escaped. */
  private static final Pattern URL =
      Pattern.compile(
          "(?i)(?:redis|valkey|etcd|http)(?<tls>s)?://(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?(?<address>[^@/]+?)(?<port>:\\d+)?(?:/\\d*)?");

  @Option(
      names = "--source-tls-ca",
      paramLabel = "FILE",
      description = "The authority of a source with TLS. Default: those that the JDK trusts.")
  private @Nullable Path authority;

  @Option(
      names = "--source-tls-cert",
      paramLabel = "FILE",
      description = "The certificate to show to etcd.")
  private @Nullable Path certificate;

  @Option(names = "--source-tls-key", paramLabel = "FILE", description = "Its private key.")
  private @Nullable Path key;

  @Option(
      names = "--source-password-file",
      paramLabel = "FILE",
      description = "The source's password, which others could see in a URL.")
  private @Nullable Path passwordFile;

  private record Parts(
      Address address, boolean hasTls, @Nullable String user, @Nullable String password) {}

  static boolean isUrl(String source) {
    return source.matches("(?s)\\w+://.*");
  }

  static Api apiOf(String source) {
    return source.matches("(?is)(etcd|http)s?://.*") ? Api.ETCD : Api.REDIS;
  }

  Endpoint redis(String url) throws IOException {
    Parts parts = parse(url);
    return new Endpoint(
        parts.address,
        parts.hasTls ? Endpoint.trusting(authority) : null,
        parts.user,
        parts.password,
        "--source-");
  }

  EtcdEndpoint etcd(String url) throws IOException {
    Parts parts = parse(url);
    return new EtcdEndpoint(
        parts.address,
        parts.hasTls ? EtcdEndpoint.secured(authority, certificate, key) : null,
        parts.user,
        parts.password);
  }

  private Parts parse(String url) throws IOException {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "the source must be a file, or redis://[[USER]:PASSWORD@]HOST[:PORT], or rediss://, or for etcd http:// or https://");
    }
    String user = decoded(parts.group("user"));
    String password = decoded(parts.group("password"));
    if (passwordFile != null) {
      user = user == null ? password : user;
      password = PasswordOption.read(passwordFile).getFirst();
    }
    String port = Objects.requireNonNullElse(parts.group("port"), ":" + apiOf(url).usualPort);
    return new Parts(
        Address.parse(parts.group("address") + port), parts.group("tls") != null, user, password);
  }

  private static @Nullable String decoded(@Nullable String part) {
    return part == null || part.isEmpty()
        ? null
        : URLDecoder.decode(
            part.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
  }
}
