package consumer;

import dev.curia.replication.Replica;
import dev.curia.replication.machine.Keys;
import dev.curia.replication.machine.State;
import dev.curia.replication.machine.StateMachine;
import java.io.IOException;
import java.nio.file.Path;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Adds one to a replicated count, prints it, and serves until its input ends. */
@SpringBootApplication
public class Service implements StateMachine<String, Long, Long> {
  @Override
  public Keys keys(String name) {
    return Keys.writing(name);
  }

  @Override
  public Long apply(String name, State<Long> state) {
    state.put(name, state.getOrDefault(name, 0L) + 1);
    return state.get(name);
  }

  @Bean
  Replica<String, Long, Long> replica(
      @Value("${name}") String name, @Value("${members}") String members) throws IOException {
    Path certs = Path.of("certs", name);
    return Replica.builder(this)
        .codecs(String.class, Long.class, Long.class)
        .cluster(name, members)
        .tls(certs.resolve("ca.pem"), certs.resolve("cert.pem"), certs.resolve("key.pem"))
        .open(Path.of("data-" + name));
  }

  @Bean
  CommandLineRunner count(Replica<String, Long, Long> replica) {
    return args -> System.out.println("count " + replica.submit("starts").join());
  }

  public static void main(String[] args) throws IOException {
    try (var context = SpringApplication.run(Service.class, args)) {
      System.in.read();
    }
  }
}
