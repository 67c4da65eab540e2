package dev.curia.replication.net;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.curia.replication.host.Waiting;
import dev.curia.replication.machine.Encoder;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;

/** A peer that a test plays byte by byte. With version 1 alone, it is release 0.1.0. */
final class RawPeer implements AutoCloseable {
  final DataInputStream in;
  final DataOutputStream out;

  private final Socket socket;

  RawPeer(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(Waiting.SECONDS * 1000);
    socket.setTcpNoDelay(true);
    in = new DataInputStream(socket.getInputStream());
    out = new DataOutputStream(socket.getOutputStream());
  }

  /** Dials as b, and greets a. */
  static RawPeer dial(Endpoint a, int oldest, int newest) throws IOException {
    RawPeer peer = new RawPeer(new Socket(InetAddress.getLoopbackAddress(), a.port));
    peer.write(hello(oldest, newest, "b", "a"));
    return peer;
  }

  static byte[] hello(int oldest, int newest, String from, String to) {
    long magic = ByteBuffer.wrap("CURIAPER".getBytes(US_ASCII)).getLong();
    return new Encoder().int64(magic).int32(oldest).int32(newest).string(from).string(to).toBytes();
  }

  void write(byte[] frame) throws IOException {
    out.write(ByteBuffer.allocate(4 + frame.length).putInt(frame.length).put(frame).array());
  }

  byte[] read() throws IOException {
    byte[] frame = new byte[in.readInt()];
    in.readFully(frame);
    return frame;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
