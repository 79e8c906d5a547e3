package dev.txqueue.databases;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Loopback ports for servers that bind them later, or again after a restart. Asking the system for any port does not do:
 * once that is closed, it may go to the next who asks, or to an outgoing connection.
 */
public final class Ports {

    /** The system hands out none of these by itself. */
    private static final int FIRST = 12_000;

    private static final int END = 20_000;
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    /** Holding the UDP port of the same number tells every JVM that a port is spoken for, and leaves TCP's free. */
    private static final List<DatagramSocket> CLAIMS = new ArrayList<>();

    private Ports() {}

    /** A free TCP port that no other call gets, in any JVM, as long as this one runs. */
    public static synchronized int reserve() {
        // At random, since a killed PostgreSQL leaves a lock file that is named after its port.
        return new Random()
                .ints(END - FIRST, FIRST, END)
                .filter(Ports::claim)
                .findFirst()
                .orElseThrow(
                        () -> new IllegalStateException("No loopback port from " + FIRST + " to " + END + " is free"));
    }

    private static boolean claim(int port) {
        try {
            CLAIMS.add(new DatagramSocket(port, LOOPBACK));
            new ServerSocket(port, 1, LOOPBACK).close();
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}
