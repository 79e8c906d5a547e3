package dev.txqueue.internal.web;

import dev.txqueue.internal.web.access.Authenticator;
import dev.txqueue.internal.web.access.Caller;
import dev.txqueue.internal.web.access.Right;
import dev.txqueue.internal.web.access.SameOrigin;
import dev.txqueue.internal.web.protocol.Json;
import dev.txqueue.internal.web.protocol.LateResult;
import dev.txqueue.internal.web.protocol.Problem;
import dev.txqueue.internal.web.protocol.RequestFields;
import dev.txqueue.internal.web.routes.ApiRequest;
import dev.txqueue.internal.web.routes.Route;
import dev.txqueue.internal.web.routes.Routes;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.springframework.http.HttpStatus;
import org.springframework.util.StringUtils;
import tools.jackson.databind.json.JsonMapper;

/** Admits a request and routes it: the API under {@code /api}, the dashboard's operations under {@code /data}. */
public final class RequestRouter {

    private static final String API = "/api";
    private static final String DATA = "/data";

    private final Authenticator authenticator;
    private final List<Route> apiRoutes;
    private final List<Route> dashboardRoutes;

    public RequestRouter(Authenticator authenticator, Routes routes, boolean api, boolean dashboard) {
        this.authenticator = authenticator;
        this.apiRoutes = api ? routes.ofApi() : List.of();
        this.dashboardRoutes = dashboard ? routes.ofDashboard() : List.of();
    }

    void serve(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String path = Objects.toString(request.getPathInfo(), "");
        boolean isApi = path.startsWith(API + "/");
        if ((isApi ? apiRoutes : dashboardRoutes).isEmpty()) {
            throw Problem.notFound("There is nothing at this address");
        }
        Caller caller = authenticator.admit(request);
        if (path.equals(API + "/openapi.yaml")) {
            requireGet(request, response);
            Assets.send("openapi.yaml", response);
        } else if (isApi) {
            operate(apiRoutes, path.substring(API.length()), caller, request, response);
        } else if (path.startsWith(DATA + "/")) {
            operate(dashboardRoutes, path.substring(DATA.length()), caller, request, response);
        } else {
            caller.require(Right.VIEW);
            requireGet(request, response);
            show(path, request, response);
        }
    }

    private static void show(String path, HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (path.isEmpty()) {
            // Relative, like every address in the page, so that it holds behind a proxy that adds a prefix.
            response.setStatus(HttpStatus.FOUND.value());
            response.setHeader("Location", StringUtils.getFilename(request.getServletPath()) + "/");
        } else {
            Assets.sendDashboardFile(path.equals("/") ? "/index.html" : path, response);
        }
    }

    private static void operate(
            List<Route> routes, String path, Caller caller, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        SameOrigin.require(request);
        Route route = find(routes, path, request, response);
        route.rights().forEach(caller::require);
        RequestFields fields = RequestFields.read(request, route.fields(), route.maxBodyBytes());
        ApiRequest admitted = new ApiRequest(request, caller, Route.idIn(path), fields);
        Object result =
                route.audited() ? AuditLog.run(route, admitted) : route.action().apply(admitted);
        JsonMapper json = caller.may(Right.PAYLOADS) ? Json.MAPPER : Json.WITHOUT_CONTENT;
        if (result instanceof LateResult<?> late) {
            LateResponse.send(late, json, request);
        } else {
            write("application/json", json.writeValueAsBytes(result), response);
        }
    }

    static void write(String type, byte[] body, HttpServletResponse response) throws IOException {
        response.setContentType(type);
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }

    private static Route find(
            List<Route> routes, String path, HttpServletRequest request, HttpServletResponse response) {
        String wanted = Route.pathFor(path);
        List<Route> here =
                routes.stream().filter(route -> route.path().equals(wanted)).toList();
        if (here.isEmpty()) {
            throw Problem.notFound("There is no such operation");
        }
        return here.stream()
                .filter(route -> route.method().equals(request.getMethod()))
                .findFirst()
                .orElseThrow(() ->
                        wrongMethod(here.stream().map(Route::method).collect(Collectors.joining(", ")), response));
    }

    private static void requireGet(HttpServletRequest request, HttpServletResponse response) {
        if (!request.getMethod().equals("GET")) {
            throw wrongMethod("GET", response);
        }
    }

    private static Problem wrongMethod(String allowed, HttpServletResponse response) {
        response.setHeader("Allow", allowed);
        return new Problem(HttpStatus.METHOD_NOT_ALLOWED, "This address takes " + allowed);
    }
}
