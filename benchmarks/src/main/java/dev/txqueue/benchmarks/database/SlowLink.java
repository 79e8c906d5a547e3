package dev.txqueue.benchmarks.database;

import dev.txqueue.databases.TestDatabase;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** A proxy on loopback that holds back what clients send, and so lengthens every round trip. */
public final class SlowLink implements AutoCloseable {

    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final ServerSocket listener;
    private final int serverPort;
    private final long delayNanos;

    public SlowLink(int serverPort, Duration delay) {
        this.serverPort = serverPort;
        delayNanos = delay.toNanos();
        try {
            listener = new ServerSocket(0, 100, LOOPBACK);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        pump(listener, this::accept);
    }

    public TestDatabase route(TestDatabase database) {
        String url = database.url().replace(":" + serverPort + "/", ":" + listener.getLocalPort() + "/");
        return new TestDatabase(url, database.username(), database.password());
    }

    private void accept() throws IOException {
        while (true) {
            Socket client = listener.accept();
            Socket server = new Socket(LOOPBACK, serverPort);
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            // Reading goes on while chunks wait, so a long request is delayed once and not once per chunk.
            BlockingQueue<Chunk> inFlight = new LinkedBlockingQueue<>();
            pump(() -> inFlight.add(new Chunk(new byte[0], 0)), () -> receive(client.getInputStream(), inFlight));
            pump(server, () -> deliver(inFlight, server.getOutputStream()));
            pump(client, () -> server.getInputStream().transferTo(client.getOutputStream()));
        }
    }

    private void receive(InputStream client, BlockingQueue<Chunk> inFlight) throws IOException {
        byte[] buffer = new byte[64 * 1024];
        for (int length = client.read(buffer); length > 0; length = client.read(buffer)) {
            inFlight.add(new Chunk(Arrays.copyOf(buffer, length), System.nanoTime() + delayNanos));
        }
    }

    private static void deliver(BlockingQueue<Chunk> inFlight, OutputStream server)
            throws IOException, InterruptedException {
        for (Chunk chunk = inFlight.take(); chunk.bytes.length > 0; chunk = inFlight.take()) {
            while (chunk.due - System.nanoTime() > 0) {
                LockSupport.parkNanos(chunk.due - System.nanoTime());
            }
            server.write(chunk.bytes);
        }
    }

    private static void pump(Closeable atEnd, Pump pump) {
        Thread thread = new Thread(() -> {
            try (atEnd) {
                pump.run();
            } catch (IOException | InterruptedException expected) {
                // One side has hung up, and closing passes that on to the other.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private interface Pump {
        void run() throws IOException, InterruptedException;
    }

    /** An empty chunk ends the stream. */
    private static final class Chunk {

        final byte[] bytes;
        final long due;

        Chunk(byte[] bytes, long due) {
            this.bytes = bytes;
            this.due = due;
        }
    }
}
