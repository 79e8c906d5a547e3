package dev.txqueue.faults.cluster;

import dev.txqueue.databases.InstalledProgram;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;

/** The signals that Java cannot send itself. */
public enum Signal {
    STOP,
    CONT,
    INT;

    /** Says whether the process was there to receive it. */
    public boolean sendTo(Process process) throws IOException, InterruptedException {
        ProcessBuilder kill = new ProcessBuilder(
                InstalledProgram.require("sh").toString(), "-c", "kill -" + this + " " + process.pid());
        return process.isAlive() && kill.redirectError(Redirect.DISCARD).start().waitFor() == 0;
    }
}
