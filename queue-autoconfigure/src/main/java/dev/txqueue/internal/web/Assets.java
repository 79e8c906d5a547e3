package dev.txqueue.internal.web;

import dev.txqueue.internal.web.protocol.Problem;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.springframework.util.StringUtils;

/** The dashboard's files and the OpenAPI description, which lie beside this class. */
final class Assets {

    private static final Map<String, String> TYPES = Map.of(
            "html", "text/html;charset=UTF-8",
            "css", "text/css;charset=UTF-8",
            "js", "text/javascript;charset=UTF-8",
            "svg", "image/svg+xml",
            "yaml", "application/yaml");

    private Assets() {}

    static void sendDashboardFile(String path, HttpServletResponse response) throws IOException {
        if (!path.matches("/[a-z-]+\\.(html|css|js|svg)")) {
            throw Problem.notFound("There is nothing at this address");
        }
        send("dashboard" + path, response);
    }

    static void send(String resource, HttpServletResponse response) throws IOException {
        try (InputStream content = Assets.class.getResourceAsStream(resource)) {
            if (content == null) {
                throw Problem.notFound("There is nothing at this address");
            }
            response.setContentType(TYPES.get(StringUtils.getFilenameExtension(resource)));
            content.transferTo(response.getOutputStream());
        }
    }
}
