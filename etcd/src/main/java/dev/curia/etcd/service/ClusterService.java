package dev.curia.etcd.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.curia.etcd.api.Call;
import dev.curia.etcd.api.Code;
import dev.curia.etcd.api.Handler;
import dev.curia.etcd.api.Methods;
import dev.curia.etcd.api.Refusal;
import dev.curia.etcd.backend.Backend;
import dev.curia.etcd.proto.AlarmRequest;
import dev.curia.etcd.proto.AlarmResponse;
import dev.curia.etcd.proto.AlarmType;
import dev.curia.etcd.proto.Empty;
import dev.curia.etcd.proto.Header;
import dev.curia.etcd.proto.HealthResponse;
import dev.curia.etcd.proto.MemberListResponse;
import dev.curia.etcd.proto.Receipt;
import dev.curia.etcd.proto.StatusResponse;
import dev.curia.replication.machine.Status;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** What clients ask about the cluster: members, status, alarms and health. */
final class ClusterService {
  private final Backend backend;
  private final Services.Options options;
  private final Map<Call, HealthResponse> healthWatchers = new LinkedHashMap<>();
  private boolean isStopping;

  ClusterService(Backend backend, Services.Options options) {
    this.backend = backend;
    this.options = options;
  }

  void addTo(Routes routes) {
    // Patroni asks for the members before it logs in.
    routes.open(Methods.MEMBER_LIST, (_, call) -> call.reply(members(backend.loop().status())));
    routes.open(Methods.HEALTH, (_, call) -> call.reply(health()));
    routes.lasting(Methods.HEALTH_WATCH, this::watchHealth);
    routes.unary(Methods.STATUS, (_, _, call) -> call.reply(status(backend.loop().status())));
    routes.unary(
        Methods.ALARM, (request, _, call) -> call.reply(alarms(request, backend.loop().status())));
    // Compaction has freed all that there is to free.
    routes.unary(
        Methods.DEFRAGMENT,
        (_, _, call) -> call.reply(Receipt.newBuilder().setHeader(backend.header()).build()));
    Methods.UNIMPLEMENTED.forEach((method, advice) ->
        routes.open(
            method, (_, call) -> call.fail(Code.UNIMPLEMENTED.because("curia: " + advice))));
  }

  /** Headers name the cluster, which a replica knows only once that has formed. */
  void identify() {
    if (!backend.machine().headers().isIdentified()) {
      Status status = backend.loop().status();
      backend.machine().headers().identify(status.cluster(), idOf(status.name()));
    }
  }

  private static long idOf(String member) {
    return UUID.nameUUIDFromBytes(member.getBytes(UTF_8)).getMostSignificantBits();
  }

  private MemberListResponse members(Status status) {
    MemberListResponse.Builder response =
        MemberListResponse.newBuilder().setHeader(backend.header());
    String scheme = options.hasTls() ? "https://" : "http://";
    for (Status.Member member : status.members()) {
      // One that is unheard, or listens at every address, is most likely at this one's port.
      String forClients =
          member.announcement().isEmpty()
              ? member.address().replaceFirst("\\d+$", "" + options.port())
              : member.announcement();
      response
          .addMembersBuilder()
          .setID(idOf(member.name()))
          .setName(member.name())
          .addPeerURLs(scheme + member.address())
          .addClientURLs(scheme + forClients)
          .setIsLearner(!member.voting());
    }
    return response.build();
  }

  /** Each replica that serves is as good as a leader. */
  private StatusResponse status(Status status) {
    Header header = backend.header();
    StatusResponse.Builder response =
        StatusResponse.newBuilder()
            .setHeader(header)
            .setVersion(Methods.VERSION)
            .setDbSize(status.memory().usedBytes())
            .setDbSizeInUse(status.memory().usedBytes())
            .setDbSizeQuota(status.memory().limitBytes())
            .setRaftIndex(header.getRevision())
            .setRaftAppliedIndex(header.getRevision())
            .setRaftTerm(header.getRaftTerm());
    alarmsOf(status)
        .forEach(alarm ->
            response.addErrors(
                "memberID:%s alarm:%s"
                    .formatted(Long.toUnsignedString(header.getMemberId()), alarm)));
    return (status.serving()
            ? response.setLeader(header.getMemberId())
            : response.addErrors(Refusal.NO_LEADER.text))
        .build();
  }

  private static List<AlarmType> alarmsOf(Status status) {
    return Stream.of(AlarmType.NOSPACE, AlarmType.CORRUPT)
        .filter(alarm -> alarm == AlarmType.NOSPACE ? status.memory().full() : status.diverged())
        .toList();
  }

  /** An alarm only reports, and ends with its cause. So there is nothing to disarm. */
  private AlarmResponse alarms(AlarmRequest request, Status status) {
    if (request.getAction() == AlarmRequest.Action.ACTIVATE) {
      throw Code.UNIMPLEMENTED.because(
          "curia: alarms cannot be raised by hand; see 'curia status'");
    }
    AlarmResponse.Builder response = AlarmResponse.newBuilder().setHeader(backend.header());
    alarmsOf(status).stream()
        .filter(alarm -> request.getAlarm() == AlarmType.NONE || request.getAlarm() == alarm)
        .forEach(
            alarm -> response.addAlarmsBuilder().setMemberID(idOf(status.name())).setAlarm(alarm));
    return response.build();
  }

  private HealthResponse health() {
    boolean isServing = backend.loop().serving() && !isStopping;
    return HealthResponse.newBuilder()
        .setStatus(isServing ? HealthResponse.Serving.SERVING : HealthResponse.Serving.NOT_SERVING)
        .build();
  }

  private Handler<Empty> watchHealth(Call call) {
    return new Handler<>() {
      @Override
      public void request(Empty request) {
        healthWatchers.put(call, health());
        call.send(health());
      }

      @Override
      public void closed(boolean cancelled) {
        healthWatchers.remove(call);
      }
    };
  }

  void tick() {
    identify();
    for (Call call : List.copyOf(healthWatchers.keySet())) {
      if (!health().equals(healthWatchers.replace(call, health()))) {
        call.send(health());
      }
    }
  }

  void stop() {
    isStopping = true;
    tick();
  }
}
