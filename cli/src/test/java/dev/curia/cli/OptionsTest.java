package dev.curia.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.cli.options.PasswordOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.Model.CommandSpec;

class OptionsTest {
  @TempDir Path folder;

  private static CommandSpec parse(Map<String, String> environment, String... args) {
    return Main.commandLine(environment, args).parseArgs(args).subcommand().commandSpec();
  }

  private static Object value(CommandSpec command, String option) {
    return command.findOption(option).getValue();
  }

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("curia.conf"), text);
  }

  @Test
  void aConfigurationWorksAsPeopleSaveIt() throws IOException {
    Path file =
        file(
            """
            \uFEFF# replica a

              NAME =  a \s
            data: "my #data"  # quoted
            --cluster a=[::1]:1, b=h:2 # two
            Max_Memory=1.5 GB
            insecure
            tls-ca = /etc/ca.pem
            server = of:1,another:1\
            """
                .replace("\n", "\r\n"));

    CommandSpec server = parse(Map.of(), "server", "--config", file.toString());

    assertThat(value(server, "--name")).isEqualTo("a");
    assertThat(value(server, "--data")).isEqualTo(folder.resolve("my #data"));
    assertThat(value(server, "--cluster")).isEqualTo("a=[::1]:1, b=h:2");
    assertThat(value(server, "--max-memory")).isEqualTo(3L << 29);
    assertThat(value(server, "--insecure")).isEqualTo(true);
    assertThat(value(server, "--tls-ca")).isEqualTo(Path.of("/etc/ca.pem"));
    assertThat(value(parse(Map.of(), "--config", file.toString(), "status"), "--server"))
        .isEqualTo(List.of("of:1", "another:1"));
  }

  @Test
  void theCommandLineBeatsTheEnvironmentWhichBeatsTheFile() throws IOException {
    Map<String, String> environment =
        Map.of(
            "CURIA_CONFIG", file("name=file\ncluster=file\nlisten=file\ndata=d").toString(),
            "CURIA_NAME", "variable",
            "CURIA_CLUSTER", " variable\n",
            "CURIA_LISTEN", "",
            "CURIA_SERVICE_HOST", "another program's");

    CommandSpec server = parse(environment, "server", "--name", "typed");

    assertThat(value(server, "--name")).isEqualTo("typed");
    assertThat(value(server, "--cluster")).isEqualTo("variable");
    assertThat(value(server, "--listen")).isEqualTo("file");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          clustr = a           | line 2: 'clustr' is not an option. Did you mean 'cluster'?
          name = b             | line 2: 'name' is set twice
          data                 | line 2: 'data' has no value
          data = # later       | line 2: 'data' has no value
          max-memory = plenty  | 'plenty' is not a size
          """)
  void aMistakeInTheConfigurationIsNamed(String line, String cause) throws IOException {
    Cli.run("server", "--config", file("name = a\n" + line)).refuses(cause);
  }

  @Test
  void anUnreadableConfigurationOrAMisspeltVariableIsNamed() throws IOException {
    Cli.run("server", "--config", folder.resolve("absent")).refuses("absent: no such file");
    Cli.run("server", "--config", folder).refuses("cannot read " + folder);
    Cli.run("server", "--config", Files.writeString(file(""), "name = a", UTF_16))
        .refuses("not UTF-8");
    Cli.run(Map.of("CURIA_LISTN", "x"), "server").refuses("Did you mean CURIA_LISTEN?");
  }

  @Test
  void variablesThatAreNoOptionsAreIgnored() {
    Map<String, String> others =
        Map.of(
            "CURIA_HOME",
            "/opt/curia",
            "CURIA_PORT",
            "tcp://10.0.0.1:6379",
            "CURIA_PORT_6379_TCP",
            "tcp://10.0.0.1:6379");
    assertThat(value(parse(others, "dev"), "--port")).isNull();
    assertThat(Cli.run(others, "certs", "--dir", folder.resolve("certs"), "a").succeeds())
        .doesNotContain("CURIA_");
    assertThat(
            Cli.run(Map.of("CURIA_DAIS", "1"), "certs", "--dir", folder.resolve("certs"), "b")
                .succeeds())
        .contains("CURIA_DAIS is no option");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/volume", "\"/volume\"", "'/volume'", "~/volume"})
  void aValueMeansTheSameWhereverItIsGiven(String data) throws IOException {
    Path meant = Path.of(data.startsWith("~") ? System.getProperty("user.home") : "/", "volume");
    String config = "--config=" + file("data = " + data + "\ninsecure = Yes");
    assertThat(
            Stream.of(
                parse(Map.of(), "backup", "--data", data, "--insecure", "f"),
                parse(Map.of("CURIA_DATA", data, "CURIA_INSECURE", "1"), "backup", "f"),
                parse(Map.of(), "backup", config, "f")))
        .allSatisfy(command -> {
          assertThat(value(command, "--data")).isEqualTo(meant);
          assertThat(value(command, "--insecure")).isEqualTo(true);
        });
  }

  @Test
  void aHostThatTlsCannotCheckGetsNoCertificate() {
    Cli.run("certs", "--dir", folder.resolve("certs"), "a=shop_store")
        .refuses("'shop_store' is not a host name");
  }

  @ParameterizedTest
  @CsvSource({
    "REDIS0011, curia import",
    "VALKEY080, curia import",
    "BZh9, compressed",
    "'', is empty"
  })
  void restoreNamesAnotherFormat(String head, String cause) throws IOException {
    Cli.run("restore", "--data", folder.resolve("data"), file(head)).refuses(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          sever                              | 'sever' is not a command. Did you mean 'server'?
          server --nmae a                    | '--nmae' is not an option. Did you mean '--name'?
          status --password=hunter2          | '--password' is not an option. Did you mean '--password-file'?
          member remvoe a                    | Did you mean 'remove'?
          server --name a                    | Missing required options: '--data=DIR', '--cluster
          status --server 127.0.0.1          | is not HOST:PORT
          status --tls-ca absent.pem         | absent.pem: no such file
          restore --data d absent.backup     | absent.backup: no such file
          dev --port 70000                   | --port must be from 1
          bench --connections 10001          | --connections must be from 1 to 10,000
          bench --connections 8 --in-flight 2| --in-flight must be from 8
          bench --value-size 2mib            | --value-size must be from 1 to 1,048,576
          bench --seconds NaN                | --seconds must be from 0
          bench --workload sets              | expected one of
          """)
  void aMistakeOnTheCommandLineIsNamed(String words, String cause) {
    Cli mistake = Cli.run((Object[]) words.split(" ", 0)).refuses(cause);
    assertThat(mistake.output()).doesNotContain("hunter2");
  }

  @Test
  void withNoCommandItShowsTheCommands() {
    Cli.run().refuses("Usage: curia", "server", "bench", "certs", "lock");
    Cli.run("member").refuses("Usage: curia member", "remove");
    assertThat(Cli.run("help", "certs").succeeds()).contains("--renew");
    assertThat(Cli.run("completion").succeeds()).contains("--max-memory", "--nonblock");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--listen", "--metrics"})
  void anAddressBeyondLoopbackNeedsTlsAndAPassword(String option) throws IOException {
    server(option, "0.0.0.0:1", "--password-file", file("secret"))
        .refuses("0.0.0.0:1 is not a loopback", "--password-file", "--tls-cert", "--insecure");
    assertThat(folder.resolve("data")).doesNotExist();
  }

  @Test
  void aServerNamesWhatItLacks() throws IOException {
    server("--tls-cert", "cert.pem").refuses("TLS needs all of");
    server("--password-file", file(" \r\n\r\n")).refuses("holds no password");
    server("--max-memory", "1tb").refuses("set CURIA_JAVA_OPTS=-Xmx3145728m");
  }

  @Test
  void theManualListsEveryOptionOfTheServer() throws IOException {
    String manual =
        Files.readString(Path.of(System.getProperty("curia.root"), "docs", "operations.md"));
    assertThat(parse(Map.of(), "server", "--help").options())
        .filteredOn(option -> !option.usageHelp() && !option.versionHelp())
        .hasSizeGreaterThan(10)
        .allSatisfy(option -> assertThat(manual).contains("`" + option.longestName()));
  }

  private Cli server(Object... more) throws IOException {
    return Cli.run(
        Map.of(
            "CURIA_NAME",
            "a",
            "CURIA_DATA",
            folder.resolve("data").toString(),
            "CURIA_LISTEN",
            Servers.freeAddress(),
            "CURIA_CLUSTER",
            "a=" + Servers.freeAddress()),
        Stream.concat(Stream.of("server"), Stream.of(more)).toArray());
  }

  @Test
  void anEmptyPasswordFileOfASourceIsAMistake() throws IOException {
    Path empty = file("\r\n");

    assertThatThrownBy(() -> PasswordOption.read(empty)).hasMessage(empty + " holds no password");
  }
}
