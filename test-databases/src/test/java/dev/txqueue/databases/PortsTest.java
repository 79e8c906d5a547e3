package dev.txqueue.databases;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PortsTest {

    @Test
    void aPortThatIsNotYetBoundIsNotGivenAgain() {
        assertThat(Stream.generate(Ports::reserve).limit(300)).doesNotHaveDuplicates();
    }

    @Test
    void aServerCanBindItsPort() throws IOException {
        int port = Ports.reserve();

        try (ServerSocket server = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            assertThat(server.getLocalPort()).isEqualTo(port);
        }
    }
}
