package dev.curia.verification.simulator;

import dev.curia.replication.caesar.Command;
import dev.curia.replication.caesar.model.Branch;
import dev.curia.replication.caesar.model.Entry;
import dev.curia.replication.caesar.model.Message;
import dev.curia.replication.model.Epoch;
import dev.curia.replication.platform.Event;
import dev.curia.replication.platform.Observer;
import dev.curia.replication.wire.PeerMessage;
import java.util.List;

/** Tells several observers the same. */
final class Observers implements Observer {
  private final Observer[] all;

  /** An observer of the protocol's steps alone. */
  interface OfSteps extends Observer {
    @Override
    default void report(Event event, String text) {}
  }

  Observers(List<Observer> all) {
    this.all = all.toArray(Observer[]::new);
  }

  @Override
  public void report(Event event, String text) {
    for (Observer observer : all) {
      observer.report(event, text);
    }
  }

  @Override
  public void appended(Epoch epoch, Entry entry) {
    for (Observer observer : all) {
      observer.appended(epoch, entry);
    }
  }

  @Override
  public void replayed(Epoch epoch, Entry entry) {
    for (Observer observer : all) {
      observer.replayed(epoch, entry);
    }
  }

  @Override
  public void sent(String to, PeerMessage sent) {
    for (Observer observer : all) {
      observer.sent(to, sent);
    }
  }

  @Override
  public void running(Epoch epoch, Command command) {
    for (Observer observer : all) {
      observer.running(epoch, command);
    }
  }

  @Override
  public void reached(Branch branch) {
    for (Observer observer : all) {
      observer.reached(branch);
    }
  }

  @Override
  public void deferred(Message message) {
    for (Observer observer : all) {
      observer.deferred(message);
    }
  }
}
