package dev.txqueue.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txqueue.databases.TcpProxy.Loss;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TcpProxyTest {

    @AutoClose
    private final ServerSocket target = listen();

    @AutoClose
    private final TcpProxy proxy = TcpProxy.to(target.getLocalPort());

    @AutoClose
    private final Socket client = connect();

    @AutoClose
    private final Socket server = target.accept();

    TcpProxyTest() throws IOException {}

    @Test
    void cutClosesBothEnds() throws IOException {
        assertCarries(client, server, "ping");

        assertThat(proxy.cutConnections()).isOne();

        assertClosed(client);
        assertClosed(server);
    }

    @Test
    void silenceHidesTrafficAndCloseButSparesNewConnections() throws IOException {
        assertThat(proxy.silenceConnections()).isOne();

        write(client, "lost");
        client.close();

        assertSilent(server);
        try (Socket second = connect();
                Socket accepted = target.accept()) {
            proxy.cutSilencedConnections();

            assertClosed(server);
            assertCarries(second, accepted, "ping");
        }
    }

    @Test
    void refusesOnlyNewConnections() throws IOException {
        proxy.refuseConnections();

        try (Socket refused = connect()) {
            assertClosed(refused);
        }
        assertCarries(client, server, "ping");
    }

    @Test
    void sendsNewConnectionsToANewTarget() throws IOException {
        try (ServerSocket other = listen()) {
            proxy.switchTo(other.getLocalPort());

            try (Socket second = connect();
                    Socket accepted = other.accept()) {
                assertCarries(second, accepted, "ping");
            }
        }
    }

    @Test
    void dropsTheReplyToARequestThatArrivesInPieces() throws Exception {
        CompletableFuture<Void> dropped = proxy.dropReplyTo("COMMIT", Loss.CUT);
        assertCarries(client, server, "SELECT");
        assertCarries(server, client, "rows");

        assertCarries(client, server, "COM");
        assertCarries(client, server, "MIT");
        write(server, "done");

        dropped.get(30, TimeUnit.SECONDS);
        assertClosed(client);
    }

    @Test
    void dropsAReplyThatItselfHoldsTheText() throws Exception {
        CompletableFuture<Void> dropped = proxy.dropReplyTo("COMMIT", Loss.SILENCE);

        assertCarries(client, server, "S_1");
        write(server, "COMMIT");

        dropped.get(30, TimeUnit.SECONDS);
        assertSilent(client);
    }

    @Test
    void anOrderToDropAReplyOutlivesAConnectionThatGetsNone() throws Exception {
        CompletableFuture<Void> dropped = proxy.dropReplyTo("COMMIT", Loss.CUT);
        assertCarries(client, server, "COMMIT");
        server.close();
        assertClosed(client);
        assertThat(dropped).isNotDone();

        try (Socket second = connect();
                Socket accepted = target.accept()) {
            assertCarries(second, accepted, "COMMIT");
            write(accepted, "done");

            dropped.get(30, TimeUnit.SECONDS);
            assertClosed(second);
        }
    }

    private static ServerSocket listen() throws IOException {
        return new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    }

    private Socket connect() throws IOException {
        return new Socket(InetAddress.getLoopbackAddress(), proxy.port());
    }

    private static void write(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
    }

    private static void assertCarries(Socket from, Socket to, String text) throws IOException {
        write(from, text);
        assertThat(to.getInputStream().readNBytes(text.length()))
                .asString(StandardCharsets.UTF_8)
                .isEqualTo(text);
    }

    private static void assertClosed(Socket socket) throws IOException {
        assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }

    private static void assertSilent(Socket socket) throws IOException {
        socket.setSoTimeout(300);
        assertThatThrownBy(() -> socket.getInputStream().read()).isInstanceOf(SocketTimeoutException.class);
        socket.setSoTimeout(0);
    }
}
